#include "reader/profile.h"

#include <math.h>

#include "analysis/why/culprits.h"

struct line {
    char *text;
    double ms;
};

/* A semicolon would part one frame into two. */
static void append_frame(GString *text, const char *name)
{
    size_t start = text->len + (text->len > 0);
    g_string_append_printf(text, "%s%s", text->len ? ";" : "", *name ? name : "unknown");
    g_strdelimit(text->str + start, ";", ':');
}

static void add_line(struct wt_map *lines, const struct wt_culprit *culprit, struct wt_stack stack,
                     double ms)
{
    GString *text = g_string_new(NULL);
    append_frame(text, culprit->task->process);
    append_frame(text, culprit->task->thread);
    while (stack.depth--) {
        const struct wt_location *at = stack.frames[stack.depth];
        append_frame(text, at->is_named || !*at->module ? at->function : at->module);
        if (!at->is_named && *at->module)
            g_string_append_printf(text, "+%s", at->function);
    }
    if (culprit->cause != WT_CAUSE_ON_CPU)
        g_string_append_printf(text, ";[%s]", wt_cause(culprit->cause)->name);
    struct line *line = WT_GET(lines, struct line, wt_text_key(text->str, 0));
    g_free(line->text);
    *line = (struct line){g_string_free(text, FALSE), line->ms + ms};
}

uint64_t wt_write_profile(FILE *out, const struct wt_run *run, const struct wt_breakdown *breakdown,
                          bool only_slow)
{
    uint32_t groups = only_slow ? WT_SPANS(LATE) | WT_SPANS(SLOWER) : ~WT_SPANS(OUTSIDE);
    struct wt_culprit_table table =
        wt_tabulate(wt_profile_of(breakdown, groups), &run->evidence.definitions);
    struct wt_map lines = {0};
    WT_EACH_VALUE (const struct wt_culprit_time, row, &table.rows) {
        if (!row->culprit)
            continue;
        if (!row->stacks.stacks)
            add_line(&lines, row->culprit, (struct wt_stack){0}, row->ms);
        WT_EACH (const struct wt_stack_time, time, row->stacks.stacks)
            add_line(&lines, row->culprit, time->stack, time->ms);
    }
    uint64_t written = 0;
    WT_EACH_VALUE (struct line, line, &lines) {
        if (line->ms >= 5e-4)
            written += fprintf(out, "%s %.0f\n", line->text, round(line->ms * 1e3)) > 0;
        g_free(line->text);
    }
    wt_map_free(&lines);
    wt_culprit_table_free(&table);
    return written;
}
