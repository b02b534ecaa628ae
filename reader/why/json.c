/* The JSON of `wtrace why`, but for its culprits and its slow spans. */
#include <math.h>

#include "reader/output/stack.h"
#include "reader/requests/list.h"
#include "reader/why/serving.h"
#include "reader/why/verdict.h"
#include "reader/why/why.h"
#include "reader/windows/summary.h"

static void put_judgement(json_object *why, const struct wt_findings *findings)
{
    static const char *const shapes[] = {
        [WT_SHAPE_SMOOTH] = "smooth",     [WT_SHAPE_STEADY] = "steady",
        [WT_SHAPE_CRAWL] = "evenly_slow", [WT_SHAPE_STALLS] = "stalls",
        [WT_SHAPE_FREEZE] = "one_stall",  [WT_SHAPE_UNEVEN] = "uneven",
        [WT_SHAPE_STEP] = "step",         [WT_SHAPE_DRIFT] = "drift",
        [WT_SHAPE_RANGE] = "slower_range"};
    const struct wt_finding *main = &findings->main;
    bool is_trouble = wt_is_trouble(main->shape);
    wt_put_string(why, "verdict", wt_verdict(findings));
    wt_put(why, "healthy",
           findings->health ? json_object_new_boolean(findings->health == WT_HEALTHY) : NULL);
    wt_put_text(why, "cause", is_trouble ? wt_cause(main->cause)->name : NULL);
    wt_put_text(why, "shape", shapes[main->shape]);
    wt_put_number(why, "period_ms", main->period_ms > 0 ? main->period_ms : NAN);
    wt_put_flag(why, "oom_killed", findings->run->evidence.memory.oom_killed);
    wt_put_culprits(wt_put_array(why, "culprits"), main->blames, main->cost_ms, SIZE_MAX);
    if (is_trouble && wt_run_is_frames(findings->run))
        wt_put_flag(why, "not_shaders", !wt_blames_shaders(findings, main));
}

static void put_totals(json_object *why, const struct wt_findings *findings)
{
    const struct wt_breakdown *breakdown = &findings->breakdown;
    wt_put_text(why, "unit", wt_unit_of(findings));
    wt_put_flag(why, "kernel", breakdown->has_kernel);
    wt_put_number(why, "wall_ms", breakdown->all.ms);
    wt_put_causes(why, &breakdown->all.account);
    wt_put_number(why, "count", breakdown->all.count);
    wt_put_number(why, "typical_ms", breakdown->norm.typical_ms);
    wt_put_number(why, "slow_count", breakdown->slow_count);
    wt_put_number(why, "outliers", breakdown->late_count);
    wt_put_number(why, "late_ms", breakdown->late_ms);
    json_object *functions = wt_put_array(why, "functions");
    WT_EACH (const struct wt_function, function, findings->functions) {
        json_object *row = wt_append_object(functions);
        wt_put_text(row, "function", function->at->function);
        wt_put_text(row, "module", function->at->module);
        wt_put_number(row, "ms", function->ms);
        wt_put_number(row, "share", function->ms / findings->judged.ms);
    }
}

static void put_of_frames(json_object *why, const struct wt_findings *findings)
{
    static const char *const beats[] = {
        [WT_BEAT_BUDGET] = "budget", [WT_BEAT_DISPLAY] = "display", [WT_BEAT_LIMITER] = "limiter"};
    const struct wt_breakdown *breakdown = &findings->breakdown;
    json_object *beat = wt_put_object(why, "beat"), *loading = wt_put_object(why, "loading");
    wt_put_text(beat, "kind", beats[findings->beat]);
    wt_put_number(beat, "ms", findings->beat ? breakdown->norm.pace_ms : NAN);
    wt_put_number(beat, "missed", findings->beat ? breakdown->missed_beats : NAN);
    wt_put_number(loading, "frames", breakdown->groups[WT_SPANS_LOADING].total.count);
    wt_put_number(loading, "ms", breakdown->groups[WT_SPANS_LOADING].total.ms);
    wt_put_text(why, "zone", findings->main.zone);
    json_object *zones = wt_put_array(why, "zones");
    WT_EACH (const struct wt_zone_time, zone, findings->zones) {
        json_object *row = wt_append_object(zones);
        wt_put_text(row, "zone", zone->name);
        wt_put_number(row, "ms", zone->ms);
        wt_put_number(row, "share", zone->ms / findings->judged.ms);
    }
    wt_put_count(why, "jobs_run", wt_count(findings->run->frames.jobs));
}

static void put_serving(json_object *why, const struct wt_findings *findings)
{
    json_object *rows = wt_put_array(why, "serving");
    for (enum wt_serving_kind kind = 0; kind < WT_N_SERVING_KINDS; kind++) {
        const struct wt_serving_finding *finding = &findings->serving.of[kind];
        if (!finding->is_felt)
            continue;
        json_object *row = wt_append_object(rows);
        GString *text = g_string_new(NULL);
        wt_append_serving(text, findings, kind);
        wt_put_text(row, "finding", wt_serving_name(kind));
        wt_put_number(row, "ms", finding->ms);
        wt_put_number(row, "request", finding->request ? (double)finding->request->id : NAN);
        wt_put_number(row, "behind", finding->other ? (double)finding->other->id : NAN);
        wt_put_string(row, "text", text);
    }
    if (findings->run->request)
        wt_put_request(wt_put_object(why, "request"), &findings->run->evidence,
                       findings->run->request);
}

static void put_of_windows(json_object *why, const struct wt_findings *findings)
{
    const struct wt_window_stats *stats = &findings->run->windows;
    const struct wt_total *prompts = &findings->breakdown.groups[WT_SPANS_PROMPT].total;
    json_object *prompt = wt_put_object(why, "prompt"), *rows = wt_put_array(why, "phases");
    wt_put_number(prompt, "count", findings->breakdown.prompt_count);
    wt_put_number(prompt, "ms", prompts->ms);
    wt_put_number(prompt, "mean_ms", prompts->ms / findings->breakdown.prompt_count);
    wt_put_causes(prompt, &prompts->account);
    GArray *phases = wt_rank_phases(&stats->decode);
    WT_EACH (const struct wt_phase_time, phase, phases) {
        json_object *row = wt_append_object(rows);
        wt_put_text(row, "phase", phase->name);
        wt_put_number(row, "ms", phase->ms);
        wt_put_number(row, "share", phase->ms / wt_sums_ms(&stats->decode));
    }
    wt_array_free(&phases);
    wt_put_by_size(why, stats);
    put_serving(why, findings);
}

static void put_limits(json_object *limits, const struct wt_findings *findings)
{
    const struct wt_evidence *evidence = &findings->run->evidence;
    const struct wt_resources *resources = &findings->resources;
    wt_put_number(limits, "quota_cpus", resources->quota_cpus);
    wt_put_number(limits, "allowed_cpus", resources->allowed_cpus);
    wt_put_number(limits, "online_cpus",
                  evidence->limits.online_cpus ? (double)evidence->limits.online_cpus : NAN);
    wt_put_text(limits, "affinity",
                evidence->limits.allowed_cpus ? evidence->limits.affinity : NULL);
    wt_put_number(limits, "threads_that_fit", resources->threads_that_fit);
    wt_put_number(limits, "memory_bytes",
                  evidence->memory.limit > 0 ? evidence->memory.limit : NAN);
    wt_put_number(limits, "memory_wanted_bytes",
                  resources->wanted_bytes > 0 ? resources->wanted_bytes : NAN);
}

static void put_threads(json_object *why, const struct wt_resources *resources)
{
    json_object *threads = wt_put_array(why, "threads");
    WT_EACH (const struct wt_thread_time, thread, resources->threads) {
        json_object *row = wt_append_object(threads);
        wt_put_count(row, "tid", thread->tid);
        wt_put_text(row, "name", thread->name);
        wt_put_flag(row, "loop", thread->is_loop);
        wt_put_number(row, "runnable_ms", thread->runnable_ms);
        json_object *ms = wt_put_object(row, "ms");
        for (size_t i = 0; i < WT_N_BASIC_STATES; i++)
            wt_put_number(ms, wt_state_name(wt_basic_states[i]), 0);
        for (uint32_t state = 0; state < WT_MAX_CAUSES; state++)
            if (thread->ms[state] > 0)
                wt_put_number(ms, wt_state_name(state), thread->ms[state]);
    }
    wt_put_number(why, "busy_threads", resources->busy_threads);
}

static void put_rivals(json_object *why, const struct wt_resources *resources)
{
    json_object *rivals = wt_put_array(why, "rivals"),
                *kept = wt_put_object(why, "kept_waiting_ms");
    WT_EACH (const struct wt_rival_time, rival, resources->rivals) {
        json_object *row = wt_append_object(rivals);
        wt_put_text(row, "name", rival->name);
        wt_put_count(row, "pid", rival->pid);
        wt_put_flag(row, "own", rival->is_own);
        wt_put_text(row, "whose", rival->is_own ? "its own" : "a neighbour");
        wt_put_number(row, "ms", rival->ms);
        wt_put_number(row, "loop_ms", rival->loop_ms);
        wt_put_number(row, "others_ms", rival->others_ms);
    }
    wt_put_number(kept, "by_neighbours", resources->by_neighbours_ms);
    wt_put_number(kept, "by_own_threads", resources->by_own_threads_ms);
}

static void put_io(json_object *why, const struct wt_resources *resources)
{
    json_object *files = wt_put_array(why, "fault_files"), *io = wt_put_object(why, "io");
    WT_EACH (const struct wt_file_time, file, resources->files) {
        json_object *row = wt_append_object(files);
        wt_put_text(row, "path", file->path);
        wt_put_number(row, "major", file->major);
        wt_put_number(row, "minor", file->minor);
        wt_put_number(row, "ms", file->ms);
        wt_put_number(row, "disk_bytes", file->disk_bytes);
    }
    wt_put_number(io, "file_bytes", resources->file_bytes);
    wt_put_number(io, "disk_bytes", resources->disk_bytes);
    wt_put_number(io, "major_faults", resources->major_faults);
    wt_put_number(io, "minor_faults", resources->minor_faults);
}

static void put_gaps(json_object *why, const struct wt_findings *findings)
{
    json_object *hangs = wt_put_array(why, "hangs"), *unwatched = wt_put_array(why, "unwatched");
    WT_EACH (const struct wt_hang, hang, findings->hangs) {
        json_object *row = wt_append_object(hangs);
        wt_put_text(row, "span", wt_span_name(hang->is->span_kind));
        wt_put_number(row, "reported_s", hang->reported_s);
        wt_put_number(row, "ms", wt_to_ms(hang->is->time_ns) - wt_to_ms(hang->is->start_ns));
        wt_put_flag(row, "ended", hang->ended);
        wt_put_number(row, "open_ms", hang->open_ms);
        wt_put_count(row, "tid", hang->is->tid);
        wt_put_text(row, "state", wt_state_name(hang->is->state));
        wt_put_stack(row, hang->stack);
    }
    for (size_t i = 0; i < WT_N_BASIC_STATES; i++)
        if (findings->unwatched >> wt_basic_states[i] & 1)
            json_object_array_add(unwatched, wt_text(wt_state_name(wt_basic_states[i])));
    wt_put_texts(why, "caveats", wt_caveats(findings));
    wt_put_number(why, "without_span",
                  findings->run->evidence.present ? findings->breakdown.without_span : NAN);
}

json_object *wt_why_json(const struct wt_trace *trace, const struct wt_findings *findings,
                         size_t most_slow)
{
    json_object *why = wt_new_result(trace);
    put_judgement(why, findings);
    put_totals(why, findings);
    (wt_run_is_frames(findings->run) ? put_of_frames : put_of_windows)(why, findings);
    put_limits(wt_put_object(why, "limits"), findings);
    put_threads(why, &findings->resources);
    put_rivals(why, &findings->resources);
    put_io(why, &findings->resources);
    put_gaps(why, findings);
    json_object *slow = wt_put_array(why, "slow");
    for (size_t i = 0; i < MIN(wt_count(findings->slow), most_slow); i++)
        wt_put_slow(wt_append_object(slow), trace, &WT_AT(findings->slow, struct wt_slow, i));
    wt_put_places(wt_put_array(why, "waits"), &findings->run->evidence, findings->waits);
    return why;
}
