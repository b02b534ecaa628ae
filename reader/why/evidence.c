#include "reader/why/evidence.h"

#include <math.h>

#include "reader/output/say.h"
#include "reader/output/stack.h"

#define LISTED 64
#define BUSY_SHARE 0.2 /* of the busiest thread's time */

static double ms_of(uint64_t ns)
{
    return (double)ns / 1e6;
}

/* Keeps a list that is being built from growing with the capture. */
static json_object *append_to_largest(json_object *rows, const char *key)
{
    if (wt_length(rows) >= (size_t)2 * LISTED)
        wt_keep_largest(rows, key, LISTED);
    return wt_append_object(rows);
}

static void put_limits(json_object *why, const struct wt_scene *scene)
{
    const struct wt_ctx_limits *limits = &scene->limits;
    double quota = limits->quota_us ? (double)limits->quota_us / (double)limits->period_us : NAN;
    double cpus = limits->allowed_cpus ? (double)limits->allowed_cpus : NAN;
    wt_put_number(why, "limits.quota_cpus", quota);
    wt_put_number(why, "limits.allowed_cpus", cpus);
    wt_put_number(why, "limits.online_cpus",
                  limits->online_cpus ? (double)limits->online_cpus : NAN);
    wt_put_text(why, "limits.affinity", scene->affinity);
    wt_put_number(why, "limits.threads_that_fit", fmin(quota < 1 ? 1 : floor(quota), cpus));
}

static double runnable_ms(const struct wt_ctx_thread *thread)
{
    const uint64_t *ns = thread->state_ns;
    return ms_of(ns[WT_STATE_ON_CPU]) + ms_of(ns[WT_STATE_RUN_QUEUE]) +
           ms_of(ns[WT_STATE_THROTTLED]);
}

static void put_threads(json_object *why, const struct wt_scene *scene)
{
    json_object *rows = wt_put(why, "threads", wt_array());
    double busiest = 0, busy = 0;
    WT_EACH (const struct wt_ctx_thread, thread, &scene->threads.items)
        busiest = fmax(busiest, runnable_ms(thread));
    WT_EACH (const struct wt_ctx_thread, thread, &scene->threads.items) {
        busy += runnable_ms(thread) > BUSY_SHARE * busiest;
        json_object *row = append_to_largest(rows, "runnable_ms");
        wt_put_count(row, "tid", thread->tid);
        wt_put(row, "name", wt_text(thread->comm, WT_COMM));
        wt_put_flag(row, "loop", thread->is_loop != 0);
        wt_put_number(row, "runnable_ms", runnable_ms(thread));
        json_object *ms = wt_put(row, "ms", wt_object());
        for (uint32_t state = 0; state < WT_N_STATES; state++)
            wt_put_number(ms, wt_state_name(state), ms_of(thread->state_ns[state]));
    }
    wt_keep_largest(rows, "runnable_ms", LISTED);
    wt_put_number(why, "busy_threads", busy > 0 ? busy : NAN);
}

/* What kept the loop waiting counts; what kept the others waiting, if the loop waited for them. */
static void put_rivals(json_object *why, const struct wt_scene *scene, double run_queue_ms)
{
    double loop_ms = 0, kept_ms[2] = {0};
    WT_EACH (const struct wt_ctx_rival, rival, &scene->rivals.items)
        loop_ms += ms_of(rival->loop_ns);
    int others_count = loop_ms <= run_queue_ms / 2;
    json_object *rows = wt_put(why, "rivals", wt_array());
    WT_EACH (const struct wt_ctx_rival, rival, &scene->rivals.items) {
        double ms = ms_of(rival->loop_ns) + (others_count ? ms_of(rival->others_ns) : 0);
        kept_ms[rival->own != 0] += ms;
        json_object *row = append_to_largest(rows, "ms");
        wt_put(row, "name", wt_text(rival->comm, WT_COMM));
        wt_put_count(row, "pid", rival->pid);
        wt_put_flag(row, "own", rival->own != 0);
        wt_put_text(row, "whose", rival->own ? "its own" : "a neighbour");
        wt_put_number(row, "ms", ms);
        wt_put_number(row, "loop_ms", ms_of(rival->loop_ns));
        wt_put_number(row, "others_ms", ms_of(rival->others_ns));
    }
    wt_keep_largest(rows, "ms", LISTED);
    wt_put_number(why, "kept_waiting_ms.by_neighbours", kept_ms[0]);
    wt_put_number(why, "kept_waiting_ms.by_own_threads", kept_ms[1]);
}

static void put_fault_files(json_object *why, const struct wt_scene *scene)
{
    json_object *rows = wt_put(why, "fault_files", wt_array());
    WT_EACH (const struct wt_fault_file, file, &scene->fault_files.items) {
        json_object *row = append_to_largest(rows, "ms");
        wt_put(row, "path", *file->path ? wt_text(file->path, 4096) : NULL);
        wt_put_number(row, "major", file->major);
        wt_put_number(row, "minor", file->minor);
        wt_put_number(row, "ms", file->ms);
        wt_put_number(row, "disk_bytes", file->disk_bytes);
    }
    wt_keep_largest(rows, "ms", LISTED);
}

static void put_io(json_object *why, const struct wt_study *study,
                   const struct wt_division *division)
{
    double known = division->has_kernel ? 1 : NAN;
    wt_put_number(why, "io.file_bytes",
                  wt_study_is_frames(study)
                      ? NAN
                      : wt_sums_counter(&study->windows.all, study->trace, WTRACE_FILE_BYTES));
    wt_put_number(why, "io.disk_bytes", known * division->all.disk_bytes);
    wt_put_number(why, "io.major_faults", known * division->all.major_faults);
    wt_put_number(why, "io.minor_faults", known * division->all.minor_faults);
}

static void put_hangs(json_object *why, const struct wt_scene *scene)
{
    json_object *rows = wt_put(why, "hangs", wt_array());
    WT_EACH (const struct wt_ctx_hang, hang, &scene->hangs.items) {
        json_object *row = append_to_largest(rows, "reported_s");
        wt_put_text(row, "span", wt_span_name(hang->span_kind));
        wt_put_number(row, "reported_s", ms_of(hang->time_ns) / 1e3);
        wt_put_number(row, "ms", ms_of(hang->time_ns) - ms_of(hang->start_ns));
        wt_put_flag(row, "ended", scene->last_end_ns > hang->start_ns);
        wt_put_count(row, "tid", hang->tid);
        wt_put_text(row, "state", wt_state_name(hang->state));
        wt_put_stack(row, wt_scene_stack(scene, hang->stack));
    }
    wt_keep_largest(rows, "reported_s", LISTED);
}

static void put_unwatched(json_object *why, json_object *caveats, uint32_t watched)
{
    json_object *names = wt_put(why, "unwatched", wt_array());
    for (uint32_t state = 0; state < WT_N_STATES; state++)
        if (!(watched >> state & 1))
            wt_append(names, wt_text(wt_state_name(state), SIZE_MAX));
    if (!watched || !wt_length(names))
        return;
    struct wt_draft draft;
    fputs("Not watched in this capture:", wt_draft_begin(&draft));
    wt_say_each(draft.out, names, " {},", SIZE_MAX);
    fputs(" so that time counts under other causes.", draft.out);
    wt_append(caveats, wt_draft_end(&draft));
}

static void put_caveats(json_object *why, const struct wt_context *context,
                        const struct wt_division *division, const struct wt_scene *scene)
{
    json_object *caveats = wt_put(why, "caveats", wt_array());
    wt_put_number(why, "without_span", context->present ? division->without_span : NAN);
    put_unwatched(why, caveats, context->capture.kernel_states);
    const struct {
        int holds;
        const char *template;
    } cases[] = {
        {context->counts.lost != 0,
         "{lost} {unit}{lost:s} got lost and may hide a stall. Capture with a larger --ring-kib."},
        {context->counts.context_lost != 0,
         "{capture.context_lost} record{capture.context_lost:s} of .ctx got lost, so some evidence "
         "is missing."},
        {context->present && division->without_span > 0,
         "The .ctx has nothing on {without_span} window{without_span:s} of the trace."},
        {context->present && context->counts.end == WT_END_NOT_YET,
         "The capture has no end: the tracer still runs, or was killed."},
        {context->counts.end == WT_END_WRITE_ERROR, "The capture ended early: a write failed."},
        {context->counts.end == WT_END_EXCERPT,
         "This is a flight recorder's excerpt, so its shares are not those of the whole run."},
    };
    for (size_t i = 0; i < WT_COUNT_OF(cases); i++)
        if (cases[i].holds)
            wt_append(caveats, wt_sentence(why, cases[i].template));
    for (size_t i = 0; i < scene->notes.items.count && i < LISTED; i++)
        wt_append(caveats, wt_text(WT_AT(&scene->notes.items, char *, i), 1024));
}

void wt_put_evidence(json_object *why, const struct wt_study *study,
                     const struct wt_division *division, const struct wt_scene *scene)
{
    put_limits(why, scene);
    put_threads(why, scene);
    put_rivals(why, scene, division->all.account.ms[WT_CAUSE_RUN_QUEUE]);
    put_fault_files(why, scene);
    put_io(why, study, division);
    put_hangs(why, scene);
    put_caveats(why, &study->trace->context, division, scene);
}
