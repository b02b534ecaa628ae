/* Compares two window traces by their ms per emitted token, and by their prompts. */
#include <math.h>

#include "analysis/diff/bootstrap.h"
#include "analysis/diff/kinds.h"

#define COLD_BYTES (4.0 * 1024 * 1024)
#define FELT_PROMPT_MS 5
#define FELT_PROMPT_SHARE 0.2 /* a run has too few prompts for an interval */

/* One run's decoding. */
struct side {
    const struct wt_window_sums *sums;
    double windows, tokens, ms, part_ms[WT_N_PARTS];
    double prompt_ms, disk_bytes;
};

static struct side side_of(const struct wt_run *run, const struct wt_breakdown *breakdown)
{
    const struct wt_window_sums *sums = &run->windows.decode;
    struct side side = {
        .sums = sums,
        .windows = (double)sums->windows,
        .tokens = wt_sums_tokens(sums),
        .ms = wt_sums_ms(sums),
        .prompt_ms = breakdown->groups[WT_SPANS_PROMPT].total.ms / breakdown->prompt_count,
        .disk_bytes = breakdown->all.disk_bytes + breakdown->prompt_windows.disk_bytes};
    side.part_ms[WT_PART_VERIFY] = fmax(wt_sums_phase(sums, WTRACE_RUN), 0);
    for (int phase = WTRACE_PRE; phase <= WTRACE_TICK; phase++)
        side.part_ms[WT_PART_BOUNDARY] += fmax(wt_sums_phase(sums, phase), 0);
    side.part_ms[WT_PART_OTHER] =
        side.ms - side.part_ms[WT_PART_VERIFY] - side.part_ms[WT_PART_BOUNDARY];
    return side;
}

static struct wt_ratio ms_per_token(const struct wt_bucket *bucket)
{
    return (struct wt_ratio){bucket->sum[WT_VALUE_MS], bucket->sum[WT_VALUE_TOKENS]};
}

/* ms a token = ms a window * windows a token, and each factor's change is weighed by the other's
 * mean, so the two add up to the whole. */
static void split(struct wt_window_diff *diff, struct side a, struct side b)
{
    double cost[] = {a.ms / a.windows, b.ms / b.windows};
    double yield[] = {a.windows / a.tokens, b.windows / b.tokens};
    diff->ms_per_window = wt_change_of("ms_per_window", cost[0], cost[1]);
    diff->tokens_per_window = wt_change_of("tokens_per_window", 1 / yield[0], 1 / yield[1]);
    diff->by_cost = (cost[1] - cost[0]) * (yield[0] + yield[1]) / 2;
    diff->by_acceptance = (yield[1] - yield[0]) * (cost[0] + cost[1]) / 2;
}

static void compare_fields(struct wt_window_diff *diff, struct side a, struct side b)
{
    static const char *const parts[] = {"verify", "boundary", "other"};
    for (int part = 0; part < WT_N_PARTS; part++)
        diff->parts[part] =
            wt_change_of(parts[part], a.part_ms[part] / a.tokens, b.part_ms[part] / b.tokens);
    for (int phase = 0; phase <= WTRACE_OTHER; phase++)
        wt_add_change(&diff->phases,
                      wt_change_of(wt_phase_names[phase], wt_sums_phase(a.sums, phase) / a.tokens,
                                   wt_sums_phase(b.sums, phase) / b.tokens));
    wt_keep_largest(diff->phases, SIZE_MAX);
    for (int counter = WT_N_SUMS; counter < WTRACE_N_COUNTERS; counter++)
        diff->counters[WT_COUNT_INDEX(counter)] =
            wt_change_of(wt_counter_names[counter], wt_mean_counter(a.sums, counter),
                         wt_mean_counter(b.sums, counter));
}

void wt_compare_windows(struct wt_diff *diff, const struct wt_breakdown *const breakdowns[2],
                        double units[2])
{
    struct side a = side_of(diff->runs[0], breakdowns[0]),
                b = side_of(diff->runs[1], breakdowns[1]);
    struct wt_window_diff *windows = &diff->windows;
    diff->main = wt_change_of("ms_per_token", a.ms / a.tokens, b.ms / b.tokens);
    diff->margin = wt_bootstrap_margin(&diff->runs[0]->windows.series,
                                       &diff->runs[1]->windows.series, ms_per_token);
    split(windows, a, b);
    compare_fields(windows, a, b);
    windows->first_token = wt_change_of("first_token_ms", a.prompt_ms, b.prompt_ms);
    windows->first_token_moved = windows->first_token.size >= FELT_PROMPT_MS &&
                                 wt_is_unequal(windows->first_token, FELT_PROMPT_SHARE);
    windows->tokens = wt_change_of("tokens", a.tokens, b.tokens);
    diff->is_unequal_work = wt_is_unequal(windows->tokens, 0.05);
    windows->disk_bytes = wt_change_of("disk_bytes", a.disk_bytes, b.disk_bytes);
    windows->is_one_cold =
        diff->has_kernel && fmax(a.disk_bytes, b.disk_bytes) >= COLD_BYTES &&
        wt_is_unequal(wt_change_of(NULL, a.disk_bytes / a.tokens, b.disk_bytes / b.tokens), 0.8);
    units[0] = breakdowns[0]->all.count * a.tokens / a.windows;
    units[1] = breakdowns[1]->all.count * b.tokens / b.windows;
}
