#include "analysis/why/slow.h"

#include <math.h>

#include "analysis/why/stretches.h"

static void find_phase(struct wt_slow *slow, const struct wt_window_sums *sums)
{
    const union wt_record *record = slow->of->record;
    double most = -INFINITY;
    for (int phase = 0; phase <= WTRACE_OTHER; phase++) {
        double ms =
            phase == WTRACE_OTHER ? wt_record_other_ms(record) : wt_record_phases(record)[phase];
        double grown = ms - wt_sums_phase(sums, phase) / fmax((double)sums->windows, 1);
        if (grown > most) {
            most = grown;
            slow->phase = phase;
            slow->phase_ms = ms;
        }
    }
}

static void find_queued(struct wt_slow *slow, const GArray *jobs)
{
    const struct wt_ctx_compile *queued = &slow->of->digest->queued;
    if (wt_elapsed_us(queued->submitted_us, queued->start_us) < 1000)
        return;
    slow->queued = queued;
    slow->ahead = wt_job_ahead(jobs, queued);
}

/* A driver that compiles at first use shows as GPU or CPU time just after a change of route. */
static void find_transition(struct wt_slow *slow)
{
    const struct wt_slow_span *of = slow->of;
    struct wt_late_wait wait = of->digest->after_transition;
    uint64_t tail_us =
        of->span.tid ? wt_elapsed_us(of->digest->last_event_us, of->span.end_ns / WT_US) : 0;
    if (tail_us > wait.us)
        wait = (struct wt_late_wait){tail_us, of->digest->last_transition};
    double late_ms = of->rank.size - fmax(of->expected_ms, 0);
    if (wait.transition.type && of->is_late && !wt_cause(slow->cause)->is_problem &&
        slow->cause != WT_CAUSE_PACING && (double)wait.us / 1e3 >= late_ms / 2)
        slow->after_transition = wait;
}

static struct wt_slow explain(const struct wt_run *run, const struct wt_slow_span *of,
                              const struct wt_culprit_table *usual)
{
    struct wt_slow slow = {.of = of, .phase = -1};
    struct wt_profile profile = {0};
    wt_profile_add_span(&profile, &of->span, &of->account);
    struct wt_culprit_table table = wt_tabulate(profile, &run->evidence.definitions);
    struct wt_account excess = of->is_late ? wt_excess(&table.total, &usual->total) : of->account;
    slow.cause = of->record && wt_record_is_prompt(of->record) ? wt_largest_problem(&excess)
                                                               : wt_largest_cause(&excess);
    slow.blames = wt_find_blame(&table, usual, of->is_late ? wt_scale_between(&table, usual) : 0);
    wt_culprit_table_free(&table);
    if (of->record)
        find_phase(&slow, &run->windows.decode);
    if (of->digest) {
        find_queued(&slow, run->frames.jobs);
        find_transition(&slow);
    }
    return slow;
}

/* Without a path: the stack of its longest stretch, or where it ran if that is more to the point.
 */
static struct wt_stack choose_stack(const struct wt_slow *slow,
                                    const struct wt_definitions *definitions)
{
    const struct wt_blame *blame = wt_blame_for(slow->blames, slow->cause);
    if (blame && blame->function.at)
        return blame->function.stack;
    const struct wt_slow_stretch *longest = WT_FIRST(slow->off_cpu, struct wt_slow_stretch);
    struct wt_stack blocked = wt_find_stack(definitions, longest ? longest->is.stack : 0);
    bool ran = !wt_cause(slow->cause)->is_problem && slow->hot.ms > 0;
    return ran || !blocked.depth ? slow->hot.stack : blocked;
}

GArray *wt_explain_slow(const struct wt_run *run, const struct wt_breakdown *breakdown,
                        const struct wt_culprit_table *usual, GArray **waits)
{
    GArray *slows = NULL;
    WT_EACH (const struct wt_slow_span, of, breakdown->slow.items)
        WT_ADD(&slows, struct wt_slow) = explain(run, of, usual);
    *waits = wt_find_stretches(slows, run);
    WT_EACH (struct wt_slow, slow, slows)
        slow->stack = choose_stack(slow, &run->evidence.definitions);
    return slows;
}

void wt_slow_free(GArray **slows)
{
    WT_EACH (struct wt_slow, slow, *slows) {
        wt_array_free(&slow->blames);
        wt_array_free(&slow->off_cpu);
        wt_array_free(&slow->samples);
    }
    wt_array_free(slows);
}
