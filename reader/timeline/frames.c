/* Frames, their events and the workers' jobs on the timeline. */
#include <math.h>

#include "analysis/why/norm.h"
#include "reader/timeline/timeline.h"

#define HANDOVER_US 1 /* a flow needs a slice at each end */

/* A job of .ctx, and when the rows say that the render thread took its result. */
struct known_job {
    uint64_t adopted_us;
};

struct walk {
    struct wt_writer *writer;
    struct wt_map spanned; /* the frames that .ctx has placed */
    struct wt_map jobs;    /* struct known_job */
    double end_us;         /* of the last frame */
};

static void write_frame_slice(struct wt_writer *writer, double start_us, double us,
                              json_object *args)
{
    wt_write_slice(writer, wt_place(writer, WT_TRACK_MAIN, 0, start_us, us), "frame", args);
    wt_write_counter(writer, start_us, "frame ms", round(us) / 1e3);
}

/* A zone inside another is drawn below it, on the same track. */
static void write_zones(struct wt_writer *writer, const struct wt_ctx_zones *zones)
{
    struct wt_slice around[WTRACE_MAX_ZONES];
    size_t depth = 0;
    for (const struct wt_zone *zone = zones->zones; zone < zones->zones + zones->count; zone++) {
        double start_us = (double)zones->start_ns / 1e3 + zone->start_us;
        while (depth &&
               start_us + zone->us > around[depth - 1].start_us + around[depth - 1].us + 5e-4)
            depth--;
        around[depth] = depth ? (struct wt_slice){around[0].track, start_us, zone->us}
                              : wt_place(writer, WT_TRACK_ZONES, 0, start_us, zone->us);
        wt_write_slice(writer, around[depth++],
                       wt_name_of(&writer->trace->run.evidence.definitions, zone->name), NULL);
    }
}

static void write_spans(struct walk *walk)
{
    double pace_ms = wt_find_norm(&walk->writer->trace->run).pace_ms;
    struct wt_cursor at;
    wt_context_reread(&walk->writer->trace->context, &at);
    while (wt_cursor_next(&at, WT_CTX_BIT(SPAN) | WT_CTX_BIT(ZONES))) {
        if (at.record.kind == WT_CTX_ZONES)
            write_zones(walk->writer, &at.record.zones);
        if (at.record.kind != WT_CTX_SPAN || at.record.span.kind != WT_SPAN_FRAME)
            continue;
        if (at.record.span.flags & WT_SPAN_IN_TRACE)
            *WT_GET(&walk->spanned, char, at.record.span.number) = 1;
        json_object *args = json_object_new_object();
        wt_put_count(args, "frame", at.record.span.number);
        wt_put_span_causes(args, &at.record.span, pace_ms);
        write_frame_slice(walk->writer, (double)at.record.span.start_ns / 1e3,
                          wt_to_ms(wt_span_ns(&at.record.span)) * 1e3, args);
    }
    wt_cursor_close(&at);
}

static struct wt_slice write_handover(struct wt_writer *writer, const char *name, uint64_t time_us)
{
    struct wt_slice slice = {{.kind = WT_TRACK_HANDOVERS}, (double)time_us, HANDOVER_US};
    wt_write_slice(writer, slice, name, NULL);
    return slice;
}

static void write_job(struct wt_writer *writer, const struct wt_ctx_compile *job,
                      uint64_t adopted_us)
{
    struct wt_slice flow[3];
    size_t count = 0;
    if (!job->start_us)
        return;
    if (job->submitted_us && job->submitted_us <= job->start_us)
        flow[count++] = write_handover(writer, "submit", job->submitted_us);
    json_object *args = json_object_new_object();
    wt_put_hash(args, "hash", job->hash);
    wt_put_count(args, "ticket", job->ticket);
    wt_put_count(args, "queue_wait_us", wt_elapsed_us(job->submitted_us, job->start_us));
    flow[count] = wt_place(writer, job->tid ? WT_TRACK_WORKER : WT_TRACK_JOBS, job->tid,
                           (double)job->start_us, fmax((double)wt_job_us(job), HANDOVER_US));
    wt_write_slice(writer, flow[count++], wt_job_kind_name(job->kind), args);
    if (adopted_us >= job->start_us)
        flow[count++] = write_handover(writer, "adopt", adopted_us);
    wt_write_flow(writer, "job", flow, count);
}

static json_object *arguments_of(const struct wt_event *event)
{
    const uint64_t values[] = {event->a, event->b, event->c, event->d};
    json_object *args = json_object_new_object();
    wt_put_count(args, "type", event->type);
    wt_put_count(args, "draw", event->draw);
    if (wt_event_detail(event))
        wt_put_text(args, "detail", wt_event_detail(event));
    if (event->pipeline_hash)
        wt_put_hash(args, "pipeline_hash", event->pipeline_hash);
    if (event->shader_hash)
        wt_put_hash(args, "shader_hash", event->shader_hash);
    for (int i = 0; i < 4; i++)
        if (*wt_argument_name(event->type, i))
            wt_put_count(args, wt_argument_name(event->type, i), values[i]);
    return args;
}

static void write_event(struct walk *walk, const struct wt_event *event)
{
    struct wt_writer *writer = walk->writer;
    struct wt_interval interval = wt_event_interval(event);
    const char *name = wt_event_name(event->type) ? wt_event_name(event->type) : "unknown event";
    if (wt_interval_us(interval))
        wt_write_slice(writer,
                       wt_place(writer, WT_TRACK_EVENTS, 0, (double)interval.start_us,
                                (double)wt_interval_us(interval)),
                       name, arguments_of(event));
    else
        wt_write_mark(writer, (double)event->time_us, name, arguments_of(event));

    struct wt_ctx_compile job;
    if (!wt_job_of_event(&job, event))
        return;
    struct known_job *known = wt_map_find(&walk->jobs, wt_job_key(&job));
    if (known)
        known->adopted_us = event->time_us;
    else
        write_job(writer, &job, event->time_us);
}

/* The rows do not say when a frame began, so without a span it ends with its last event. */
static void write_frame(struct walk *walk, const struct wt_frame *frame)
{
    double us = (double)wt_sane_us(frame->row.duration_us), last_us = 0;
    WT_EACH (const struct wt_event, event, frame->events) {
        write_event(walk, event);
        last_us = fmax(last_us, (double)event->time_us);
    }
    if (wt_map_find(&walk->spanned, frame->row.number))
        return;
    double start_us = fmax(last_us - us, walk->end_us);
    json_object *args = json_object_new_object();
    wt_put_count(args, "frame", frame->row.number);
    wt_put_count(args, "overwritten", frame->row.overwritten);
    write_frame_slice(walk->writer, start_us, us, args);
    walk->end_us = start_us + us;
}

void wt_write_frames(struct wt_writer *writer)
{
    struct walk walk = {.writer = writer};
    const GArray *compiles = writer->trace->run.evidence.compiles;
    WT_EACH (const struct wt_ctx_compile, job, compiles)
        WT_GET(&walk.jobs, struct known_job, wt_job_key(job))->adopted_us = 0;
    write_spans(&walk);
    const struct wt_frame *frame;
    while (!ferror(writer->out) && (frame = wt_trace_frame(writer->trace)))
        write_frame(&walk, frame);
    WT_EACH (const struct wt_ctx_compile, job, compiles)
        write_job(writer, job, WT_GET(&walk.jobs, struct known_job, wt_job_key(job))->adopted_us);
    wt_map_free(&walk.spanned);
    wt_map_free(&walk.jobs);
}
