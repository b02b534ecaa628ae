#include "format/causes.h"

#include <string.h>

_Static_assert(WT_N_CAUSES <= WT_MAX_CAUSES && WT_MAX_CAUSES <= 32, "a set of causes is one word");

#define ROW_(NAME, name, is_problem, phrase, advice) {name, is_problem, phrase, advice},
static struct wt_cause_row rows[WT_MAX_CAUSES] = {WT_CAUSES(ROW_)};
static uint32_t used = WT_N_CAUSES;

const enum wt_cause wt_basic_states[] = {
    WT_CAUSE_ON_CPU,     WT_CAUSE_RUN_QUEUE, WT_CAUSE_CPU_THROTTLED, WT_CAUSE_DISK,
    WT_CAUSE_PAGE_FAULT, WT_CAUSE_LOCK,      WT_CAUSE_WAIT,          WT_CAUSE_SLEEP,
    WT_CAUSE_STOPPED,    WT_CAUSE_GPU_WAIT};

const struct wt_cause_row *wt_cause(uint32_t cause)
{
    static const struct wt_cause_row unknown = {"unknown", false, "in an unknown state", ""};
    return cause < used ? &rows[cause] : &unknown;
}

uint32_t wt_cause_intern(const struct wt_cause_row *row)
{
    for (uint32_t cause = 0; cause < used; cause++)
        if (!strcmp(rows[cause].name, row->name))
            return cause;
    bool is_word =
        *row->name && !row->name[strspn(row->name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
    if (used == WT_MAX_CAUSES || !is_word)
        return WT_CAUSE_UNEXPLAINED;
    rows[used] = *row;
    return used++;
}

const char *wt_state_name(uint32_t cause)
{
    if (cause == WT_CAUSE_LOCK)
        return "mutex";
    return cause == WT_CAUSE_GPU_WAIT ? "gpu" : wt_cause(cause)->name;
}
