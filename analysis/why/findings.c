#include "analysis/why/findings.h"

#include <math.h>

#include "analysis/why/judge.h"

#define LISTED_HANGS 64
#define LISTED_FUNCTIONS 10
#define PACED_SHARE 0.05
#define FASTEST_BEAT_MS 2
#define HEAVY_LOSS 0.05
#define LONG_GAPS 0.25 /* of the time that was seen */
#define FEWEST_SPANS 16
#define FEWEST_PROMPTS 3

static void find_hangs(struct wt_findings *findings)
{
    const struct wt_evidence *evidence = &findings->run->evidence;
    WT_EACH_VALUE (const struct wt_ctx_hang, hang, &evidence->hangs) {
        bool ended = evidence->last_end_ns > hang->start_ns;
        /* A tracer that was killed wrote no last counts. */
        double open_ms =
            wt_to_ms(MAX(hang->time_ns, evidence->counts.time_ns)) - wt_to_ms(hang->start_ns);
        if (!ended || hang->time_ns >= evidence->range.from_ns)
            WT_ADD(&findings->hangs, struct wt_hang) =
                (struct wt_hang){wt_to_ms(hang->time_ns) / 1e3, hang, ended, ended ? NAN : open_ms,
                                 wt_find_stack(&evidence->definitions, hang->stack)};
    }
    wt_keep_largest(findings->hangs, LISTED_HANGS);
    const struct wt_hang *last = WT_FIRST(findings->hangs, struct wt_hang);
    if (!last || last->ended)
        return;
    if (last->is->state == WT_CAUSE_IDLE)
        findings->pause = last;
    else if (last->is->span_kind != WT_SPAN_PROMPT || last->is->state != WT_CAUSE_ON_CPU)
        findings->hung = last; /* a prompt that is being worked on is long, not hung */
}

static void find_functions(struct wt_findings *findings, const struct wt_culprit_table *judged)
{
    struct wt_map functions = {0};
    wt_functions_on_cpu(&functions, judged);
    WT_EACH_VALUE (const struct wt_function, function, &functions)
        WT_ADD(&findings->functions, struct wt_function) = *function;
    wt_keep_largest(findings->functions, LISTED_FUNCTIONS);
    wt_map_free(&functions);
}

static void find_zones(struct wt_findings *findings)
{
    const struct wt_profile *groups = findings->breakdown.groups, none = {0};
    struct wt_finding *main = &findings->main;
    struct wt_profile judged = wt_profile_of(&findings->breakdown, WT_JUDGED_SPANS);
    findings->zones = wt_zones_beyond(&judged, &none);
    bool is_trend = wt_is_trend(main->shape),
         is_even = main->shape <= WT_SHAPE_CRAWL || main->shape == WT_SHAPE_RANGE;
    GArray *grown =
        wt_zones_beyond(is_even ? &judged : &groups[is_trend ? WT_SPANS_SLOWER : WT_SPANS_LATE],
                        is_even ? &none : &groups[WT_SPANS_USUAL]);
    const struct wt_zone_time *first = WT_FIRST(grown, struct wt_zone_time);
    main->zone =
        wt_is_trouble(main->shape) && first && first->ms >= main->cost_ms / 2 ? first->name : NULL;
    wt_array_free(&grown);
    wt_profile_free(&judged);
}

static enum wt_beat beat_of(const struct wt_breakdown *breakdown)
{
    double paced_ms = breakdown->all.account.ms[WT_CAUSE_PACING];
    if (breakdown->norm.budget_ms > 0)
        return WT_BEAT_BUDGET;
    if (breakdown->norm.is_crawling || breakdown->norm.pace_ms < FASTEST_BEAT_MS ||
        !(paced_ms > PACED_SHARE * (breakdown->all.ms - breakdown->late_ms)))
        return WT_BEAT_NONE;
    return breakdown->vsync_ms > paced_ms / 2 && breakdown->norm.is_on_a_rate ? WT_BEAT_DISPLAY
                                                                              : WT_BEAT_LIMITER;
}

static enum wt_blindness blindness_of(const struct wt_findings *findings)
{
    const struct wt_evidence *evidence = &findings->run->evidence;
    double lost = (double)evidence->counts.lost, count = findings->judged.count;
    if (!evidence->present)
        return WT_BLIND_NO_CONTEXT;
    if (!findings->breakdown.has_kernel && count > 0)
        return WT_BLIND_NO_KERNEL;
    if (lost > HEAVY_LOSS * fmax(lost + count, (double)evidence->counts.fired))
        return WT_BLIND_LOSS;
    if (wt_blind_time(evidence).loops_ms > LONG_GAPS * findings->judged.ms && count > 0 &&
        !wt_is_trouble(findings->main.shape) && !findings->hung && !findings->serving.is_felt)
        return WT_BLIND_GAPS;
    if (findings->unwatched && count > 0)
        return WT_BLIND_UNWATCHED;
    return count < FEWEST_SPANS && !wt_is_trouble(findings->main.shape) &&
                   !findings->serving.is_felt &&
                   !(count == 0 && findings->breakdown.groups[WT_SPANS_PROMPT].total.count > 0)
               ? WT_BLIND_TOO_SHORT
               : WT_SEES_ENOUGH;
}

bool wt_has_only_smooth_prompts(const struct wt_findings *findings)
{
    const struct wt_total *prompts = &findings->breakdown.groups[WT_SPANS_PROMPT].total;
    return findings->main.shape == WT_SHAPE_EMPTY && findings->breakdown.has_kernel &&
           prompts->count >= FEWEST_PROMPTS && findings->prompt_cause == WT_NO_CAUSE;
}

static enum wt_health health_of(const struct wt_findings *findings)
{
    if (wt_is_trouble(findings->main.shape) || findings->hung || findings->serving.is_felt ||
        findings->run->evidence.memory.oom_killed)
        return WT_UNHEALTHY;
    bool is_smooth =
        findings->main.shape == WT_SHAPE_SMOOTH || wt_has_only_smooth_prompts(findings);
    return is_smooth && !findings->blindness ? WT_HEALTHY : WT_HEALTH_UNKNOWN;
}

void wt_find_why(struct wt_findings *findings, const struct wt_run *run)
{
    const struct wt_definitions *definitions = &run->evidence.definitions;
    struct wt_breakdown *breakdown = &findings->breakdown;
    *findings = (struct wt_findings){.run = run};
    wt_break_down(breakdown, run);
    struct wt_culprit_table usual =
        wt_tabulate(wt_profile_of(breakdown, WT_ORDINARY_SPANS), definitions);
    struct wt_culprit_table judged =
        wt_tabulate(wt_profile_of(breakdown, WT_JUDGED_SPANS), definitions);
    findings->judged = judged.total;
    findings->resources = wt_find_resources(run, breakdown);
    findings->slow = wt_explain_slow(run, breakdown, &usual, &findings->waits);
    findings->beat = beat_of(breakdown);
    for (size_t i = 0; i < WT_N_BASIC_STATES; i++)
        findings->unwatched |= ~run->evidence.capture.watched & 1U << wt_basic_states[i];
    find_hangs(findings);
    find_functions(findings, &judged);
    wt_judge(findings, &judged, &usual);
    if (!wt_run_is_frames(run))
        wt_judge_serving(findings, &judged);
    find_zones(findings);
    findings->blindness = blindness_of(findings);
    findings->health = health_of(findings);
    wt_culprit_table_free(&usual);
    wt_culprit_table_free(&judged);
}

void wt_findings_free(struct wt_findings *findings)
{
    wt_array_free(&findings->main.blames);
    wt_slow_free(&findings->slow);
    wt_array_free(&findings->waits);
    wt_array_free(&findings->hangs);
    wt_array_free(&findings->functions);
    wt_array_free(&findings->zones);
    wt_resources_free(&findings->resources);
    wt_breakdown_free(&findings->breakdown);
}

struct wt_finding wt_finding_of_stall(const struct wt_slow *slow)
{
    return (struct wt_finding){.shape = WT_SHAPE_FREEZE,
                               .cause = slow->cause,
                               .cost_ms = slow->of->rank.size - fmax(slow->of->expected_ms, 0),
                               .cause_ms = slow->of->account.ms[slow->cause],
                               .blame = wt_blame_for(slow->blames, slow->cause),
                               .slow = slow};
}

struct wt_cpu_shortage wt_finding_cpu_shortage(const struct wt_findings *findings,
                                               const struct wt_finding *finding)
{
    const struct wt_culprit *culprit = finding->blame ? finding->blame->culprit : NULL;
    struct wt_cpu_shortage shortage = wt_find_cpu_shortage(&findings->resources, culprit);
    const struct wt_slow_stretch *longest =
        finding->slow ? WT_FIRST(finding->slow->off_cpu, struct wt_slow_stretch) : NULL;
    if (culprit || finding->shape == WT_SHAPE_STEADY || !longest || !wt_stretch_has_rival(longest))
        return shortage;
    /* Without a path, the stall's own stretch says more than the capture's sums. */
    const struct wt_rival_time *rival = wt_map_find(
        &findings->run->evidence.rivals, wt_text_key(longest->is.rival, longest->is.rival_pid));
    if (rival)
        shortage = (struct wt_cpu_shortage){.reason = rival->is_own ? WT_CPU_OWN_THREADS
                                                                    : WT_CPU_NEIGHBOUR,
                                            .rival = rival->name,
                                            .rival_pid = rival->pid};
    return shortage;
}

bool wt_blames_shaders(const struct wt_findings *findings, const struct wt_finding *finding)
{
    if (finding->cause == WT_CAUSE_RUN_QUEUE) /* the workers that compile may have had the CPU */
        return findings->run->frames.jobs &&
               wt_finding_cpu_shortage(findings, finding).reason == WT_CPU_OWN_THREADS;
    return finding->cause == WT_CAUSE_SHADER_COMPILE || finding->cause == WT_CAUSE_COMPILE_QUEUE ||
           finding->cause == WT_CAUSE_PIPELINE_CREATION ||
           (finding->slow && finding->slow->after_transition.us);
}
