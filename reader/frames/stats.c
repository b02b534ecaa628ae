#include "reader/frames/stats.h"

#include <inttypes.h>
#include <string.h>

#include "reader/base/message.h"

static void count(struct wt_event_tally *tally, uint64_t number, uint64_t us)
{
    tally->number = number;
    tally->count++;
    tally->us += (double)us;
    tally->max_us = (double)us > tally->max_us ? (double)us : tally->max_us;
}

static struct wt_event_tally *count_by(struct wt_map *tallies, uint64_t number, uint64_t us)
{
    struct wt_event_tally *tally = WT_GET(tallies, struct wt_event_tally, number);
    count(tally, number, us);
    return tally;
}

static void add_required(struct wt_frame_stats *stats, const struct wt_event *event, uint64_t us)
{
    stats->queue_wait_us += (double)wt_elapsed_us(event->a, event->b);
    stats->compile_us += (double)wt_elapsed_us(event->b, event->c);
    WT_GET(&stats->shaders, struct wt_shader, event->shader_hash)->caller_wait_us += (double)us;
}

static void add_event(struct wt_frame_stats *stats, const struct wt_event *event)
{
    if (!event->type || event->type >= WTRACE_EVENT_TYPES_END) {
        count_by(&stats->unknown, event->type, 0);
        return;
    }
    uint64_t us = wt_interval_us(wt_event_interval(event));
    count(&stats->known[event->type], event->type, us);
    stats->bad_times += (uint64_t)wt_event_has_bad_time(event);
    struct wt_ctx_compile job;
    if (wt_job_of_event(&job, event))
        WT_ADD(&stats->row_jobs, struct wt_ctx_compile) = job;

    if (event->type == WTRACE_REQUIRED_COMPILE)
        add_required(stats, event, us);
    else if (event->type == WTRACE_FINISH)
        count_by(&stats->finishes, event->a, wt_sane_us(event->b))->submit_us +=
            (double)wt_sane_us(event->c);
    else if (event->type == WTRACE_SHORTAGE)
        count_by(&stats->shortages, event->a, 0);
    else if (event->type == WTRACE_PIPELINE_SUBMIT)
        count_by(&stats->submits, event->a, 0);
    else if (event->type == WTRACE_ROUTE_TRANSITION)
        stats->transitions_to[event->b != WTRACE_SPECIALISED]++;
}

static void add_frame(struct wt_frame_stats *stats, const struct wt_frame *frame)
{
    stats->frames++;
    stats->events += frame->events.count;
    stats->retained += (double)frame->row.retained;
    stats->overwritten += (double)frame->row.overwritten;
    stats->duration_us += (double)frame->row.duration_us;
    WT_EACH (const struct wt_event, event, &frame->events)
        add_event(stats, event);
}

static void add_digest(struct wt_frame_stats *stats, const struct wt_frame *frame, int detail,
                       struct wt_vec *scratch)
{
    if (!detail && !wt_top_wants(&stats->worst, (double)frame->row.duration_us / 1e3))
        return;
    struct wt_digest digest;
    wt_digest_frame(&digest, frame, scratch);
    digest.rank.order = stats->frames;
    WT_OFFER(&stats->worst, WT_WORST_FRAMES, &digest);
    if (!detail)
        return;
    struct wt_frame_time time = {frame->row.number, frame->row.duration_us, {0}};
    memcpy(time.declared_us, digest.declared_us, sizeof time.declared_us);
    WT_ADD(&stats->times, struct wt_frame_time) = time;
}

static void add_shaders(struct wt_frame_stats *stats)
{
    WT_EACH (const struct wt_ctx_compile, job, &stats->jobs) {
        if (job->kind == WTRACE_JOB_PIPELINE)
            continue;
        struct wt_shader *shader = WT_GET(&stats->shaders, struct wt_shader, job->hash);
        shader->hash = job->hash;
        shader->stage = job->stage;
        shader->required += job->kind == WTRACE_JOB_REQUIRED;
        shader->speculative += job->kind != WTRACE_JOB_REQUIRED;
        shader->compile_us += (double)wt_job_us(job);
    }
}

int wt_frame_stats_read(struct wt_frame_stats *stats, struct wt_trace *trace, int detail)
{
    struct wt_vec scratch = {0};
    uint64_t absurd = 0;
    for (const struct wt_frame *frame; (frame = wt_trace_frame(trace));) {
        if (frame->row.duration_us > WT_MAX_EVENT_US) {
            absurd++;
            continue;
        }
        add_frame(stats, frame);
        add_digest(stats, frame, detail, &scratch);
    }
    wt_vec_free(&scratch);
    wt_top_settle(&stats->worst, WT_WORST_FRAMES, sizeof(struct wt_digest));
    wt_jobs_merge(&stats->jobs, &trace->context.compiles, &stats->row_jobs);
    add_shaders(stats);
    if (absurd)
        wt_note(&trace->notes, "%s: frames left out for an absurd duration: %" PRIu64,
                trace->source.name, absurd);
    if (stats->bad_times)
        wt_note(&trace->notes,
                "%s: events with a time that counts as 0, since its stamps are missing, out of "
                "order or absurd: %" PRIu64,
                trace->source.name, stats->bad_times);
    return wt_trace_finish(trace);
}

void wt_frame_stats_free(struct wt_frame_stats *stats)
{
    wt_map_free(&stats->unknown);
    wt_map_free(&stats->finishes);
    wt_map_free(&stats->shortages);
    wt_map_free(&stats->submits);
    wt_map_free(&stats->shaders);
    wt_vec_free(&stats->row_jobs);
    wt_vec_free(&stats->jobs);
    wt_vec_free(&stats->worst.items);
    wt_vec_free(&stats->times);
}
