#include "analysis/why/serving.h"

#include <math.h>
#include <string.h>

#include "analysis/requests/figures.h"
#include "analysis/requests/tracker.h"
#include "analysis/why/findings.h"

#define LEAST_RELOADS 2
#define FELT_WAIT_MS 100
#define LEAST_REPEATED 32 /* tokens */
#define LEAST_DRAFTED 50
#define FELT_TOKEN_MS 2
#define SAMPLING_SHARE 0.5
#define FELT_SAMPLING_MS 1

static void keep_worst(struct wt_serving_finding *finding, const struct wt_ctx_request *request,
                       double ms)
{
    finding->count++;
    if (ms > finding->ms) {
        finding->ms = ms;
        finding->request = request;
    }
}

static void judge_request(struct wt_serving *serving, const struct wt_ctx_request *request)
{
    struct wt_request_figures figures = wt_figures_of(request);
    if (wt_froze_behind_a_prompt(request))
        keep_worst(&serving->of[WT_SERVING_FROZEN], request, figures.longest_gap_ms);
    if (request->busy_slots && figures.queue_ms >= FELT_WAIT_MS &&
        figures.queue_ms >= figures.ttft_ms / 2)
        keep_worst(&serving->of[WT_SERVING_SLOTS_BUSY], request, figures.queue_ms);
    double repeated = (double)request->repeated_tokens / request->prompt_tokens;
    double wasted_ms = repeated * (wt_to_ms(request->first_token_ns) - wt_to_ms(request->start_ns));
    if (request->tokens && request->repeated_tokens >= LEAST_REPEATED && repeated >= 0.5 &&
        wasted_ms >= FELT_WAIT_MS) {
        keep_worst(&serving->of[WT_SERVING_CACHE_MISS], request, wasted_ms);
        serving->of[WT_SERVING_CACHE_MISS].other_ms += wasted_ms;
    }
    serving->requests++;
}

static void judge_requests(struct wt_serving *serving, const struct wt_run *run)
{
    GArray *requests = wt_list_requests(&run->evidence);
    WT_EACH (const struct wt_ctx_request *const, request, requests)
        if (!run->request || run->request == *request)
            judge_request(serving, *request);
    wt_array_free(&requests);
    for (int kind = WT_SERVING_FROZEN; kind <= WT_SERVING_SLOTS_BUSY; kind++)
        serving->of[kind].is_found = serving->of[kind].is_felt = serving->of[kind].request;
    struct wt_serving_finding *frozen = &serving->of[WT_SERVING_FROZEN],
                              *miss = &serving->of[WT_SERVING_CACHE_MISS];
    if (frozen->request)
        frozen->other = wt_find_request(&run->evidence, frozen->request->gap_behind - 1,
                                        frozen->request->gap_end_ns);
    miss->ms = miss->other_ms;
}

/* The first load of a capture is no fault. */
static struct wt_serving_finding judge_loads(const struct wt_run *run)
{
    struct wt_serving_finding finding = {0};
    WT_EACH (const struct wt_ctx_load, load, run->evidence.loads) {
        if (load->start_ns < run->evidence.first_end_ns ||
            !wt_range_overlaps(run->evidence.range, load->start_ns, load->end_ns))
            continue;
        finding.count++;
        finding.ms += fmax(wt_to_ms(load->end_ns) - wt_to_ms(load->start_ns), 0);
    }
    finding.is_found = finding.is_felt =
        finding.count >= (run->request ? 1 : LEAST_RELOADS) && finding.ms >= FELT_WAIT_MS;
    return finding;
}

/* A plain step costs at most what a verification does, and is known where a window had no draft. */
static struct wt_serving_finding judge_draft(const struct wt_findings *findings)
{
    const struct wt_window_stats *stats = &findings->run->windows;
    const struct wt_evidence *evidence = &findings->run->evidence;
    double ms = wt_sums_ms(&stats->decode), drafting = wt_sums_phase(&stats->decode, WTRACE_DRAFT);
    struct wt_serving_finding finding = {.count = evidence->drafted,
                                         .ms = ms / wt_sums_tokens(&stats->decode),
                                         .other_ms =
                                             (ms - drafting) / (double)stats->decode.windows,
                                         .share = evidence->accepted / evidence->drafted};
    bool is_surely_slower = finding.ms > 1.1 * finding.other_ms,
         is_mostly_waste = finding.share < 1.0 / 3 && drafting > ms / 2;
    finding.is_found = finding.is_felt = evidence->drafted >= LEAST_DRAFTED &&
                                         drafting > 0.2 * ms &&
                                         (is_surely_slower || is_mostly_waste);
    finding.drafting_share = drafting / ms;
    return finding;
}

static double ms_in(const struct wt_stack_set *set, const char *word)
{
    double ms = 0;
    WT_EACH (const struct wt_stack_time, time, set->stacks) {
        bool is_in = false;
        for (uint32_t i = 0; i < time->stack.depth && !is_in; i++)
            is_in = strstr(time->stack.frames[i]->function, word);
        ms += is_in ? time->ms : 0;
    }
    return ms;
}

/* Between its outputs and its next batch a program samples, but may do anything else too. */
static void judge_sampling(struct wt_serving *serving, const struct wt_findings *findings,
                           const struct wt_culprit_table *judged)
{
    const struct wt_window_sums *sums = &findings->run->windows.decode;
    double tokens = wt_sums_tokens(sums), commit = wt_sums_phase(sums, WTRACE_COMMIT);
    double in_grammar = ms_in(&judged->stacks, "grammar"),
           sampling = fmax(in_grammar, ms_in(&judged->stacks, "sampl"));
    struct wt_serving_finding finding = {.ms = commit / tokens,
                                         .other_ms = wt_sums_phase(sums, WTRACE_RUN) / tokens,
                                         .share = commit / wt_sums_ms(sums)};
    finding.is_found = finding.is_felt = finding.share >= SAMPLING_SHARE &&
                                         finding.ms >= FELT_SAMPLING_MS &&
                                         sampling >= finding.share * judged->total.ms / 2;
    serving->of[in_grammar >= sampling / 2 ? WT_SERVING_GRAMMAR : WT_SERVING_SAMPLING] = finding;
}

/* Whether the main finding is no more than windows that were far into their contexts. */
static bool is_explained_by(const struct wt_finding *main, struct wt_cost_line line)
{
    if (main->cause != WT_CAUSE_ON_CPU)
        return false;
    if (wt_is_trend(main->shape) || main->shape == WT_SHAPE_RANGE)
        return main->slow_ms - main->usual_ms <= 1.5 * (line.to_ms - line.from_ms);
    return main->shape != WT_SHAPE_FREEZE &&
           main->slow_ms - main->usual_ms <= 1.2 * (line.to_ms - line.from_ms);
}

void wt_judge_serving(struct wt_findings *findings, const struct wt_culprit_table *judged)
{
    const struct wt_run *run = findings->run;
    struct wt_serving *serving = &findings->serving;
    struct wt_finding *main = &findings->main;
    bool is_known_engine = wt_is_from_adapter(&run->evidence), is_explained = false;
    judge_requests(serving, run);
    serving->of[WT_SERVING_RELOADS] = judge_loads(run);
    if (is_known_engine) {
        serving->of[WT_SERVING_DRAFT] = judge_draft(findings);
        judge_sampling(serving, findings, judged);
        serving->line = wt_fit_positions(&run->windows.positions);
    }
    struct wt_cost_line line = serving->line;
    if (line.to_ms > 0 &&
        (!wt_is_trouble(main->shape) || (is_explained = is_explained_by(main, line))))
        serving->of[WT_SERVING_LONG_CONTEXT] = (struct wt_serving_finding){
            .is_found = true,
            .is_felt = line.to_ms >= fmax(2 * line.from_ms, line.from_ms + FELT_TOKEN_MS)};
    for (int kind = 0; kind < WT_N_SERVING_KINDS; kind++) {
        serving->is_felt |= serving->of[kind].is_felt;
        is_explained |= kind >= WT_SERVING_DRAFT && kind < WT_SERVING_LONG_CONTEXT &&
                        serving->of[kind].is_felt && main->cause == WT_CAUSE_ON_CPU &&
                        main->shape != WT_SHAPE_FREEZE;
        bool is_larger = kind < WT_SERVING_DRAFT && serving->of[kind].is_felt &&
                         serving->of[kind].ms > main->cause_ms;
        /* The model's own work varies with what the other slots hold. */
        is_explained |= is_larger && main->cause == WT_CAUSE_ON_CPU && main->blame &&
                        main->blame->culprit && main->blame->culprit->task->is_own &&
                        is_known_engine && main->shape != WT_SHAPE_FREEZE;
        serving->comes_first |= is_larger;
    }
    if (!is_explained && (wt_is_trouble(main->shape) || !serving->is_felt))
        return;
    main->shape = findings->judged.count > 0 ? WT_SHAPE_SMOOTH : WT_SHAPE_EMPTY;
    main->cost_ms = findings->judged.ms;
    main->period_ms = 0;
    wt_array_free(&main->blames);
    main->blames = wt_find_blame(judged, judged, 0);
    main->blame = NULL;
}
