#include "analysis/why/culprits.h"

#include <math.h>
#include <string.h>

#define LISTED 20
#define LEAST_SHARE 0.002 /* of the largest */

/* A pool's threads differ in a number at the end of their names. */
static uint64_t name_key(const char *name, uint64_t seed)
{
    char stem[4 * WT_NAME];
    size_t length = MIN(g_strlcpy(stem, name, sizeof stem), sizeof stem - 1);
    while (length && g_ascii_isdigit(stem[length - 1]))
        stem[--length] = '\0';
    return wt_text_key(stem, seed);
}

static uint64_t key_of(const struct wt_culprit *culprit)
{
    uint64_t key = culprit->cause << 8 | culprit->counts_as;
    if (culprit->by)
        key = culprit->by->is_own ? ~key : wt_text_key(culprit->by->process, key);
    bool is_particular = culprit->cause == WT_CAUSE_ON_CPU || culprit->cause == WT_CAUSE_DISK ||
                         culprit->cause == WT_CAUSE_UNEXPLAINED ||
                         wt_waits_for_a_thread(culprit->cause);
    if (!is_particular) /* it does not matter which thread that befell */
        return wt_text_key(culprit->task->is_own ? "" : culprit->task->process, key);
    key = name_key(culprit->task->thread,
                   culprit->task->is_own ? key : wt_text_key(culprit->task->process, key));
    return wt_text_key(culprit->object->name, wt_text_key(culprit->object->call, key));
}

/* What a row needs while the table is made. */
struct tally {
    double largest_ms, sampled_ms;
};

struct wt_culprit_table wt_tabulate(struct wt_profile profile,
                                    const struct wt_definitions *definitions)
{
    struct wt_culprit_table table = {.total = profile.total};
    struct wt_map tallies = {0};
    for (int is_second_pass = 0; is_second_pass < 2; is_second_pass++) {
        WT_EACH_VALUE (const struct wt_part_time, part, &profile.parts) {
            const struct wt_culprit *culprit = wt_find_culprit(definitions, part->culprit);
            if (!culprit || part->ms <= 0)
                continue;
            uint64_t key = key_of(culprit);
            struct wt_culprit_time *row = WT_GET(&table.rows, struct wt_culprit_time, key);
            struct tally *tally = WT_GET(&tallies, struct tally, key);
            row->key = key;
            if (is_second_pass && part->stack) {
                wt_stack_set_add(&row->stacks, wt_find_stack(definitions, part->stack),
                                 part->ms * row->ms / tally->sampled_ms);
            } else if (!is_second_pass && part->stack) {
                tally->sampled_ms += part->ms;
            } else if (!is_second_pass) {
                row->ms += part->ms;
                row->culprit = part->ms > tally->largest_ms ? culprit : row->culprit;
                tally->largest_ms = fmax(tally->largest_ms, part->ms);
            }
        }
    }
    WT_EACH_VALUE (const struct wt_culprit_time, row, &table.rows)
        WT_EACH (const struct wt_stack_time, time, row->stacks.stacks)
            wt_stack_set_add(&table.stacks, time->stack, time->ms);
    wt_map_free(&tallies);
    wt_profile_free(&profile);
    return table;
}

void wt_culprit_table_free(struct wt_culprit_table *table)
{
    WT_EACH_VALUE (struct wt_culprit_time, row, &table->rows)
        wt_stack_set_free(&row->stacks);
    wt_map_free(&table->rows);
    wt_stack_set_free(&table->stacks);
}

static struct wt_account excess_at(const struct wt_culprit_table *slow,
                                   const struct wt_culprit_table *usual, double scale)
{
    struct wt_total scaled = slow->total;
    scaled.count = scale * usual->total.count;
    return wt_excess(&scaled, &usual->total);
}

static GArray *blame_causes(const struct wt_account *excess)
{
    GArray *blames = NULL;
    for (uint32_t cause = 0; cause < WT_MAX_CAUSES; cause++)
        if (excess->ms[cause] > 0 && cause != WT_CAUSE_PACING)
            WT_ADD(&blames, struct wt_blame) =
                (struct wt_blame){.ms = excess->ms[cause], .counts_as = cause};
    wt_keep_largest(blames, LISTED);
    return blames;
}

/* A path does not know which of its waits were pacing, or were for the GPU; the account does. */
static void keep_to_account(GArray *blames, const struct wt_account *excess)
{
    struct wt_account sum = {0};
    WT_EACH (const struct wt_blame, blame, blames)
        sum.ms[blame->counts_as] += blame->ms;
    WT_EACH (struct wt_blame, blame, blames)
        if (blame->counts_as == WT_CAUSE_SLEEP || blame->counts_as == WT_CAUSE_WAIT)
            blame->ms *= fmin(excess->ms[blame->counts_as] / sum.ms[blame->counts_as], 1);
}

/* What a thread did before it was watched is taken to be what it mostly did afterwards. */
static void share_unseen(GArray *blames)
{
    WT_EACH (struct wt_blame, unseen, blames) {
        struct wt_blame *largest = NULL;
        WT_EACH (struct wt_blame, seen, blames)
            if (seen->culprit->ending != WT_ENDED_UNSEEN &&
                seen->culprit->task->tid == unseen->culprit->task->tid &&
                (!largest || seen->ms > largest->ms))
                largest = seen;
        if (unseen->culprit->ending == WT_ENDED_UNSEEN && largest &&
            largest->ms >= unseen->ms / 4) {
            largest->ms += unseen->ms;
            unseen->ms = 0;
        }
    }
}

GArray *wt_find_blame(const struct wt_culprit_table *slow, const struct wt_culprit_table *usual,
                      double scale)
{
    struct wt_account excess = excess_at(slow, usual, scale);
    if (!wt_map_count(&slow->rows))
        return blame_causes(&excess);
    GArray *blames = NULL;
    WT_EACH_VALUE (const struct wt_culprit_time, row, &slow->rows) {
        const struct wt_culprit_time *before = wt_map_find(&usual->rows, row->key);
        double ms = row->ms - (before ? scale * before->ms : 0);
        if (ms > 0 && row->culprit->counts_as != WT_CAUSE_IDLE)
            WT_ADD(&blames, struct wt_blame) = (struct wt_blame){
                .ms = ms, .counts_as = row->culprit->counts_as, .culprit = row->culprit};
    }
    keep_to_account(blames, &excess);
    share_unseen(blames);
    wt_keep_largest(blames, LISTED);
    size_t kept = 0;
    WT_EACH (struct wt_blame, blame, blames) {
        if (blame->ms <= LEAST_SHARE * WT_AT(blames, struct wt_blame, 0).ms)
            break;
        const struct wt_culprit_time *row = wt_map_find(&slow->rows, key_of(blame->culprit));
        const struct wt_culprit_time *before = wt_map_find(&usual->rows, row->key);
        blame->function =
            wt_grown_function(&row->stacks, before ? &before->stacks : NULL, &usual->stacks, scale);
        kept++;
    }
    wt_array_truncate(blames, kept);
    return blames;
}

const struct wt_blame *wt_blame_for(const GArray *blames, uint32_t cause)
{
    WT_EACH (const struct wt_blame, blame, blames)
        if (blame->counts_as == cause)
            return blame;
    return wt_is_declared_cause(cause) ? WT_FIRST(blames, const struct wt_blame) : NULL;
}

void wt_functions_on_cpu(struct wt_map *functions, const struct wt_culprit_table *table)
{
    WT_EACH_VALUE (const struct wt_culprit_time, row, &table->rows)
        if (row->culprit && row->culprit->cause == WT_CAUSE_ON_CPU &&
            row->culprit->counts_as != WT_CAUSE_IDLE)
            wt_sum_own_time(functions, &row->stacks);
}
