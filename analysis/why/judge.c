#include "analysis/why/judge.h"

#include <math.h>

/* Shares of the judged time. */
#define ONE_PROBLEM 0.10
#define ALL_PROBLEMS 0.15
#define BACKGROUND_NOISE 0.20 /* for steal and for waking idle CPUs, which any machine has */
#define LATE_SHARE 0.05
#define LATE_SHARE_OF_ONE_CULPRIT 0.02
#define TREND_SHARE 0.05

#define LEAST_COST_MS 50     /* in all; less is not worth a verdict */
#define FAST_FRAME_MS 4      /* no display shows more */
#define NEIGHBOURS_SHARE 0.2 /* of the added wait for a CPU */
#define RECURRING 3
#define STALLED_FRAMES 0.005
#define HITCHES_A_SECOND 0.25
#define STEP_OF_ONE_CULPRIT 1.18
#define STEP_OF_ALL_THE_WORK 1.35 /* a CPU's own speed varies by less */

struct judge {
    struct wt_findings *findings;
    const struct wt_breakdown *breakdown;
    const struct wt_culprit_table *judged, *usual;
};

static const struct wt_slow *longest_with(const GArray *slows, uint32_t cause, bool must_be_late)
{
    WT_EACH (const struct wt_slow, slow, slows)
        if (slow->cause == cause && !slow->of->is_loading && (slow->of->is_late || !must_be_late))
            return slow;
    return NULL;
}

/* With a CPU fewer a program's own threads queue behind each other too, but the neighbour is what
 * has changed. */
static const struct wt_blame *prefer_neighbour(const struct wt_finding *finding)
{
    const struct wt_culprit *first = finding->blame ? finding->blame->culprit : NULL;
    if (finding->cause != WT_CAUSE_RUN_QUEUE || !first || !first->by || !first->by->is_own)
        return finding->blame;
    WT_EACH (const struct wt_blame, blame, finding->blames)
        if (blame->counts_as == WT_CAUSE_RUN_QUEUE && blame->culprit && blame->culprit->by &&
            !blame->culprit->by->is_own && blame->ms >= NEIGHBOURS_SHARE * finding->cause_ms)
            return blame;
    return finding->blame;
}

/* What the spans of `groups` had beyond those of `usual`. */
static struct wt_finding compare(const struct judge *judge, enum wt_shape shape, uint32_t groups,
                                 const struct wt_culprit_table *usual)
{
    struct wt_culprit_table slow = wt_tabulate(wt_profile_of(judge->breakdown, groups),
                                               &judge->findings->run->evidence.definitions);
    struct wt_account excess = wt_excess(&slow.total, &usual->total);
    /* A frame that misses its beat waits for the next, so pacing grows with any cause. */
    if (excess.ms[WT_CAUSE_PACING] < 0.9 * wt_account_ms(&excess))
        excess.ms[WT_CAUSE_PACING] = 0;
    struct wt_finding finding = {.shape = shape,
                                 .cause = wt_largest_cause(&excess),
                                 .usual_ms = usual->total.ms / usual->total.count,
                                 .slow_ms = slow.total.ms / slow.total.count,
                                 .blames =
                                     wt_find_blame(&slow, usual, wt_scale_between(&slow, usual))};
    finding.cost_ms = groups == WT_SPANS(LATE)
                          ? judge->breakdown->late_ms
                          : (finding.slow_ms - finding.usual_ms) * slow.total.count;
    finding.cause_ms = fmin(excess.ms[finding.cause], finding.cost_ms);
    finding.blame = wt_blame_for(finding.blames, finding.cause);
    finding.blame = prefer_neighbour(&finding);
    wt_culprit_table_free(&slow);
    return finding;
}

/* Whether one culprit has most of the cost, and is not the odd delay that a scheduler adds. */
static bool has_one_culprit(const struct wt_finding *finding)
{
    const struct wt_blame *blame = finding->blame;
    if (!blame || !blame->culprit || blame->ms < finding->cost_ms / 2 ||
        finding->cause == WT_CAUSE_STEAL || finding->cause == WT_CAUSE_RUN_QUEUE)
        return false;
    return finding->cause != WT_CAUSE_ON_CPU || blame->function.ms > blame->function.usual_ms;
}

/* Of all the bursts, or of those that have one cause; they must be more, as that is a choice. */
static double period_of(const GArray *bursts, uint32_t cause)
{
    size_t count = 0, even = 0;
    double last_ms = 0;
    GArray *gaps = NULL;
    WT_EACH (const struct wt_burst, burst, bursts) {
        if (cause != WT_NO_CAUSE && burst->cause != cause)
            continue;
        if (count++)
            WT_ADD(&gaps, double) = burst->start_ms - last_ms;
        last_ms = burst->start_ms;
    }
    double period = wt_median(gaps);
    WT_EACH (const double, gap, gaps)
        even += fabs(*gap - period) <= 0.15 * period;
    wt_array_free(&gaps);
    return count >= RECURRING + (size_t)(cause != WT_NO_CAUSE) &&
                   (double)even >= 0.7 * (double)(count - 1)
               ? period
               : 0;
}

static bool stalls_recur(const struct judge *judge, const struct wt_finding *stalls)
{
    const struct wt_breakdown *breakdown = judge->breakdown;
    const struct wt_total *all = &judge->judged->total;
    bool of_frames = breakdown->norm.of_frames, is_many = breakdown->late_count >= RECURRING;
    double share = breakdown->late_ms / all->ms;
    if (of_frames &&
        isnan(breakdown->norm.typical_ms)) /* rows alone, which leave out the fast frames */
        return breakdown->late_count > 0;
    if (of_frames && breakdown->stall_count >= fmax(RECURRING, STALLED_FRAMES * all->count))
        return true;
    if (!of_frames && breakdown->late_ms < LEAST_COST_MS)
        return false;
    if (is_many || breakdown->stall_count > 1)
        if (share >= (stalls->cause == WT_CAUSE_STEAL ? BACKGROUND_NOISE : LATE_SHARE))
            return true;
    if (!has_one_culprit(stalls) &&
        !(is_many && stalls->period_ms > 0 && stalls->cause != WT_CAUSE_STEAL &&
          breakdown->late_count > RECURRING))
        return false;
    return of_frames ? breakdown->late_count >= fmax(2, HITCHES_A_SECOND * all->ms / 1e3)
                     : is_many && share >= LATE_SHARE_OF_ONE_CULPRIT;
}

/* Its shape is WT_SHAPE_SMOOTH if nobody would notice the late spans. */
static struct wt_finding find_stalls(const struct judge *judge)
{
    const struct wt_breakdown *breakdown = judge->breakdown;
    struct wt_finding stalls = compare(judge, WT_SHAPE_SMOOTH, WT_SPANS(LATE), judge->usual);
    stalls.slow = longest_with(judge->findings->slow, stalls.cause, true);
    stalls.period_ms = period_of(breakdown->bursts, WT_NO_CAUSE);
    if (stalls_recur(judge, &stalls))
        stalls.shape = breakdown->norm.is_uneven ? WT_SHAPE_UNEVEN : WT_SHAPE_STALLS;
    else if (breakdown->freeze_count > 0)
        stalls.shape =
            breakdown->freeze_count == 1 && stalls.slow ? WT_SHAPE_FREEZE : WT_SHAPE_STALLS;
    if (!(stalls.period_ms > 0)) /* a stray stall must not hide the period of the rest */
        stalls.period_ms = period_of(breakdown->bursts, stalls.cause);
    return stalls;
}

static bool is_felt(const struct judge *judge, const struct wt_finding *change)
{
    double ratio = change->slow_ms / change->usual_ms;
    bool is_particular =
        has_one_culprit(change) || (change->cause == WT_CAUSE_RUN_QUEUE && change->blame);
    if (judge->breakdown->norm.of_frames && change->cause == WT_CAUSE_PACING)
        return false; /* the program or its user chose another rate */
    return change->cost_ms >= fmax(TREND_SHARE * judge->judged->total.ms, LEAST_COST_MS) &&
           ratio >= (is_particular ? STEP_OF_ONE_CULPRIT : STEP_OF_ALL_THE_WORK);
}

/* A step or a drift; or, in a range, how it differs from the rest of the capture. */
static struct wt_finding find_change(const struct judge *judge)
{
    const struct wt_breakdown *breakdown = judge->breakdown;
    const struct wt_trend *trend = &breakdown->norm.trend;
    struct wt_finding change;
    if (breakdown->groups[WT_SPANS_SLOWER].total.count > 0) {
        change = compare(judge, trend->kind == WT_TREND_STEP ? WT_SHAPE_STEP : WT_SHAPE_DRIFT,
                         WT_SPANS(SLOWER), judge->usual);
    } else {
        struct wt_culprit_table rest = wt_tabulate(wt_profile_of(breakdown, WT_SPANS(OUTSIDE)),
                                                   &judge->findings->run->evidence.definitions);
        change = compare(judge, WT_SHAPE_RANGE,
                         rest.total.count > 0 ? WT_SPANS(USUAL) | WT_SPANS(BETWEEN) : 0, &rest);
        wt_culprit_table_free(&rest);
    }
    bool is_warm_up = change.shape == WT_SHAPE_STEP && !trend->from &&
                      trend->until < trend->count / 5 && !wt_cause(change.cause)->is_problem;
    if (is_warm_up || !is_felt(judge, &change))
        change.shape = WT_SHAPE_SMOOTH;
    return change;
}

/* The time of problems, less what is the machine's background noise. */
static struct wt_account problems_of(const struct judge *judge, const GArray *blames)
{
    struct wt_account problems = judge->judged->total.account;
    double noise_limit = BACKGROUND_NOISE * judge->judged->total.ms, waking_ms = 0;
    WT_EACH (const struct wt_blame, blame, blames)
        if (blame->culprit && blame->culprit->cause == WT_CAUSE_RUN_QUEUE && !blame->culprit->by)
            waking_ms += blame->ms;
    bool is_fast =
        judge->breakdown->norm.of_frames && judge->breakdown->norm.typical_ms < FAST_FRAME_MS;
    if (is_fast || waking_ms < 1.5 * noise_limit)
        problems.ms[WT_CAUSE_RUN_QUEUE] = fmax(problems.ms[WT_CAUSE_RUN_QUEUE] - waking_ms, 0);
    if (problems.ms[WT_CAUSE_STEAL] < noise_limit)
        problems.ms[WT_CAUSE_STEAL] = 0;
    return problems;
}

static void keep_blames(GArray *blames, bool with_work)
{
    size_t kept = 0;
    WT_EACH (const struct wt_blame, blame, blames)
        if (with_work || wt_cause(blame->counts_as)->is_problem)
            WT_AT(blames, struct wt_blame, kept++) = *blame;
    wt_array_truncate(blames, kept);
}

static struct wt_finding find_steady(const struct judge *judge)
{
    const struct wt_norm *norm = &judge->breakdown->norm;
    const struct wt_total *all = &judge->judged->total;
    struct wt_finding steady = {.shape = WT_SHAPE_SMOOTH,
                                .cost_ms = all->ms,
                                .slow_ms = all->ms / all->count,
                                .blames = wt_find_blame(judge->judged, judge->usual, 0)};
    struct wt_account problems = problems_of(judge, steady.blames);
    steady.cause = wt_largest_problem(&problems);
    double share = wt_problem_ms(&problems) / all->ms;
    /* Frames that keep their beat with time to spare have cost nobody anything. */
    bool is_absorbed =
        (norm->is_on_a_rate || norm->budget_ms > 0) && !norm->is_crawling &&
        judge->findings->beat &&
        (share < 0.25 || norm->pace_ms < 1.05 * WT_SMOOTH_FRAME_MS || norm->budget_ms > 0);
    bool is_outside = !norm->of_frames &&
                      judge->findings->run->evidence.outside_ms >= all->ms / 2 &&
                      wt_range_is_all(judge->findings->run->evidence.range);
    if (!is_absorbed && wt_problem_ms(&problems) >= LEAST_COST_MS &&
        (problems.ms[steady.cause] >= ONE_PROBLEM * all->ms || share >= ALL_PROBLEMS))
        steady.shape = WT_SHAPE_STEADY;
    if ((norm->is_crawling || is_outside) && (share < 0.25 || steady.shape != WT_SHAPE_STEADY)) {
        steady.shape = WT_SHAPE_CRAWL;
        steady.cause = wt_largest_cause(&all->account);
    }
    steady.cause_ms = all->account.ms[steady.cause];
    keep_blames(steady.blames,
                steady.shape == WT_SHAPE_CRAWL || wt_is_declared_cause(steady.cause));
    steady.blame = wt_blame_for(steady.blames, steady.cause);
    steady.slow = longest_with(judge->findings->slow, steady.cause, false);
    return steady;
}

/* Something that comes and goes is felt where an even slowness is not. So it is first if it is the
 * greater part of that slowness, or is another problem of comparable size. */
static bool outweighs(const struct wt_finding *event, const struct wt_finding *steady)
{
    if (!wt_is_trouble(event->shape) || !wt_is_trouble(steady->shape))
        return wt_is_trouble(event->shape);
    return event->cause_ms >= steady->cause_ms * (event->cause == steady->cause ? 0.6 : 1.0 / 3);
}

static bool drops_a_refresh(const struct wt_finding *stalls)
{
    return wt_is_trouble(stalls->shape) && stalls->cause != WT_CAUSE_STEAL && stalls->slow &&
           stalls->slow->of->rank.size > WT_SMOOTH_FRAME_MS;
}

/* Frames that come faster than any display shows them hide an even slowness, and not a hitch. */
static bool is_all_that_shows(const struct wt_norm *norm, const struct wt_finding *event,
                              const struct wt_finding *steady)
{
    return norm->of_frames && norm->typical_ms < FAST_FRAME_MS && event->cause != steady->cause &&
           drops_a_refresh(event);
}

static void find_asides(const struct judge *judge, const struct wt_finding *steady)
{
    struct wt_findings *findings = judge->findings;
    const struct wt_finding *main = &findings->main;
    uint32_t told = wt_is_trouble(main->shape) ? main->cause : WT_NO_CAUSE;
    findings->also =
        steady->shape == WT_SHAPE_STEADY && steady->cause != told ? steady->cause : WT_NO_CAUSE;

    const struct wt_total *prompts = &judge->breakdown->groups[WT_SPANS_PROMPT].total;
    uint32_t cause = wt_largest_problem(&prompts->account);
    findings->prompt_cause =
        cause != told && prompts->account.ms[cause] >= fmax(WT_STALL_MS, prompts->ms / 4)
            ? cause
            : WT_NO_CAUSE;

    WT_EACH (const struct wt_slow, slow, findings->slow) {
        if (!slow->of->is_late)
            continue;
        double ms = slow->of->rank.size, late_ms = ms - fmax(slow->of->expected_ms, 0);
        bool is_felt_alone = wt_is_freeze(&judge->breakdown->norm, ms, slow->of->expected_ms) ||
                             late_ms >= ONE_PROBLEM * findings->judged.ms;
        if (slow->cause != told &&
            (judge->breakdown->norm.of_frames ? ms : late_ms) >= WT_STALL_MS &&
            (told == WT_NO_CAUSE || is_felt_alone))
            findings->stall = slow;
        break;
    }
}

void wt_judge(struct wt_findings *findings, const struct wt_culprit_table *judged,
              const struct wt_culprit_table *usual)
{
    struct judge judge = {findings, &findings->breakdown, judged, usual};
    findings->also = findings->prompt_cause = WT_NO_CAUSE;
    if (!(judged->total.ms > 0)) {
        find_asides(&judge, &findings->main);
        return;
    }
    struct wt_finding steady = find_steady(&judge), stalls = find_stalls(&judge),
                      change = find_change(&judge);
    if (steady.shape == WT_SHAPE_STEADY && stalls.shape == WT_SHAPE_SMOOTH &&
        stalls.cause == steady.cause && stalls.slow)
        stalls.shape = findings->breakdown.late_count == 1 ? WT_SHAPE_FREEZE : WT_SHAPE_STALLS;
    if (isnan(findings->breakdown.norm.typical_ms) && findings->breakdown.norm.of_frames)
        steady.shape = WT_SHAPE_SMOOTH;
    /* Where frames stay smooth through a change, it is the stalls that people see. */
    bool is_unseen = findings->breakdown.norm.of_frames &&
                     (findings->breakdown.stall_count > 0 || drops_a_refresh(&stalls)) &&
                     change.slow_ms < WT_SMOOTH_FRAME_MS / 2;
    bool is_change =
        wt_is_trouble(change.shape) &&
        !(wt_is_trouble(stalls.shape) && (is_unseen || stalls.cost_ms > change.cost_ms));
    struct wt_finding *event = is_change ? &change : &stalls;
    bool is_all_late =
        findings->breakdown.late_count > 0.75 * judged->total.count && wt_is_trouble(steady.shape);
    bool is_first =
        outweighs(event, &steady) || is_all_that_shows(&findings->breakdown.norm, event, &steady);
    struct wt_finding *main = is_first && !is_all_late ? event : &steady;
    findings->main = *main;
    main->blames = NULL;
    if (main->shape == WT_SHAPE_SMOOTH &&
        judged->total.account.ms[WT_CAUSE_UNEXPLAINED] > judged->total.ms / 2)
        findings->main.shape = WT_SHAPE_UNKNOWN;
    find_asides(&judge, &steady);
    wt_array_free(&steady.blames);
    wt_array_free(&stalls.blames);
    wt_array_free(&change.blames);
}
