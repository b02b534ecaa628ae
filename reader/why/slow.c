/* One slow window or frame, as JSON. */
#include <math.h>

#include "reader/frames/items.h"
#include "reader/output/stack.h"
#include "reader/why/grounds.h"
#include "reader/why/why.h"
#include "reader/windows/fields.h"

#define LISTED_CULPRITS 3

static json_object *append_place(json_object *rows, const struct wt_evidence *evidence,
                                 struct wt_place place)
{
    json_object *row = wt_append_object(rows);
    wt_put_number(row, "ms", place.ms);
    wt_put_text(row, "state", wt_state_name(place.state));
    wt_put_count(row, "tid", place.tid);
    wt_put_text(row, "thread", wt_thread_name(evidence, place.tid));
    wt_put_stack(row, place.stack);
    return row;
}

void wt_put_places(json_object *rows, const struct wt_evidence *evidence, const GArray *places)
{
    WT_EACH (const struct wt_place, place, places)
        wt_put_count(append_place(rows, evidence, *place), "count", place->count);
}

static void put_stacks(json_object *item, const struct wt_evidence *evidence,
                       const struct wt_slow *slow)
{
    json_object *stretches = wt_put_array(item, "off_cpu");
    WT_EACH (const struct wt_slow_stretch, stretch, slow->off_cpu) {
        const struct wt_ctx_off_cpu *is = &stretch->is;
        json_object *row =
            append_place(stretches, evidence,
                         (struct wt_place){stretch->rank.size, is->state, is->tid,
                                           wt_find_stack(&evidence->definitions, is->stack), 1});
        wt_put_flag(row, "loop", stretch->on_loop);
        wt_put_number(row, "run_queue_ms", wt_to_ms(is->run_queue_ns));
        wt_put_number(row, "throttled_ms", wt_to_ms(is->throttled_ns));
        if (wt_stretch_has_rival(stretch)) {
            json_object *rival = wt_put_object(row, "rival");
            wt_put_text(rival, "name", is->rival);
            wt_put_count(rival, "pid", is->rival_pid);
        }
    }
    wt_put(item, "hot", NULL);
    if (slow->hot.ms > 0) {
        json_object *hot = wt_put_object(item, "hot");
        wt_put_number(hot, "ms", slow->hot.ms);
        wt_put_count(hot, "tid", slow->hot.tid);
        wt_put_stack(hot, slow->hot.stack);
    }
    wt_put_places(wt_put_array(item, "samples"), evidence, slow->samples);
    wt_put_stack(item, slow->stack);
}

static void put_window(json_object *item, const struct wt_trace *trace, const struct wt_slow *slow)
{
    const union wt_record *record = slow->of->record;
    wt_put_number(item, "req", record->is.req);
    wt_put_number(item, "win", record->is.win);
    wt_put_flag(item, "prompt", wt_record_is_prompt(record));
    if (slow->phase >= 0) {
        wt_put_text(item, "phase", wt_phase_names[slow->phase]);
        wt_put_number(item, "phase_ms", slow->phase_ms);
    }
    wt_put_record(wt_put_object(item, "record"), trace, record, slow->of->rank.order);
}

static json_object *put_job(json_object *parent, const char *key, const struct wt_ctx_compile *job)
{
    json_object *object = wt_put_object(parent, key);
    wt_put_text(object, "kind", wt_job_kind_name(job->kind));
    wt_put_hash(object, "hash", job->hash);
    wt_put_count(object, "ticket", job->ticket);
    wt_put_count(object, "queue_wait_us", wt_elapsed_us(job->submitted_us, job->start_us));
    wt_put_count(object, "compile_us", wt_job_us(job));
    return object;
}

static void put_frame(json_object *item, const struct wt_slow *slow)
{
    wt_put_count(item, "frame", slow->of->rank.order);
    wt_put_flag(item, "loading", slow->of->is_loading);
    if (slow->of->digest)
        wt_put_digest(item, slow->of->digest);
    json_object *queued = slow->queued ? put_job(item, "queued", slow->queued) : NULL;
    if (slow->ahead)
        put_job(queued, "behind", slow->ahead);
    if (!slow->after_transition.us)
        return;
    const struct wt_event *transition = &slow->after_transition.transition;
    json_object *after = wt_put_object(item, "after_transition");
    wt_put_count(after, "us", slow->after_transition.us);
    wt_put_count(after, "draw", transition->draw);
    wt_put_text(after, "route",
                wt_route_name(transition->type == WTRACE_ROUTE_TRANSITION ? transition->b
                                                                          : transition->route));
    wt_put_text(after, "what", WT_TRANSITION(transition));
    wt_put_hash(after, "pipeline_hash", transition->pipeline_hash);
}

void wt_put_slow(json_object *item, const struct wt_trace *trace, const struct wt_slow *slow)
{
    const struct wt_slow_span *of = slow->of;
    double known = of->span.flags & WT_SPAN_HAS_USAGE ? 1 : NAN;
    wt_put_text(item, "name", WT_SPAN_NAME(of));
    wt_put_count(item, "number", of->rank.order);
    wt_put_number(item, "start_unix_s", wt_unix_seconds(&trace->run.evidence, of->span.start_ns));
    wt_put_number(item, "ms", of->rank.size);
    wt_put_number(item, "typical_ms", of->expected_ms);
    wt_put_flag(item, "outlier", of->is_late);
    wt_put_text(item, "cause", wt_cause(slow->cause)->name);
    wt_put_number(item, "cause_ms", of->account.ms[slow->cause]);
    wt_put_causes(item, &of->account);
    wt_put_culprits(wt_put_array(item, "culprits"), slow->blames, of->rank.size, LISTED_CULPRITS);
    wt_put_number(item, "major_faults", known * (double)of->span.usage.major_faults);
    wt_put_number(item, "disk_bytes", known * (double)of->span.usage.disk_bytes);
    if (of->record)
        put_window(item, trace, slow);
    else
        put_frame(item, slow);
    put_stacks(item, &trace->run.evidence, slow);
}
