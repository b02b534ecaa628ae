#include "analysis/frames/stats.h"

#include <math.h>
#include <string.h>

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
    uint64_t us = wt_event_us(event);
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

static void add_digest(struct wt_frame_stats *stats, const struct wt_frame *frame)
{
    struct wt_digest digest;
    wt_digest_frame(&digest, frame);
    digest.rank.order = stats->frames;
    WT_TOP_ADD(&stats->worst, WT_WORST_FRAMES, &digest);
    if (!stats->in_detail)
        return;
    struct wt_frame_time time = {frame->row.number, frame->row.duration_us, {0}};
    memcpy(time.declared_us, digest.declared_us, sizeof time.declared_us);
    WT_ADD(&stats->times, struct wt_frame_time) = time;
}

void wt_frame_stats_add(struct wt_frame_stats *stats, const struct wt_frame *frame)
{
    if (frame->row.duration_us > WT_MAX_EVENT_US) {
        stats->absurd_frames++;
        return;
    }
    stats->frames++;
    stats->events += wt_count(frame->events);
    stats->retained += (double)frame->row.retained;
    stats->overwritten += (double)frame->row.overwritten;
    stats->duration_us += (double)frame->row.duration_us;
    WT_EACH (const struct wt_event, event, frame->events)
        add_event(stats, event);
    if (stats->in_detail || wt_top_wants(&stats->worst, (double)frame->row.duration_us / 1e3))
        add_digest(stats, frame);
}

static void add_jobs(struct wt_frame_stats *stats)
{
    WT_EACH (const struct wt_ctx_compile, job, stats->jobs) {
        if (job->kind < G_N_ELEMENTS(stats->by_kind)) {
            struct wt_job_tally *tally = &stats->by_kind[job->kind];
            tally->count++;
            tally->queue_wait_us += (double)wt_elapsed_us(job->submitted_us, job->start_us);
            tally->compile_us += (double)wt_job_us(job);
        }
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

static struct wt_frame_rates rates_of(const GArray *frame_ms)
{
    double sum = 0, count = frame_ms ? (double)frame_ms->len : NAN;
    WT_EACH (const double, ms, frame_ms)
        sum += *ms;
    GArray *copy = frame_ms ? g_array_copy((GArray *)frame_ms) : NULL;
    struct wt_percentiles ms = wt_percentiles(copy);
    wt_array_free(&copy);
    return (struct wt_frame_rates){ms, count, sum / count, 1e3 * count / sum, 1e3 / ms.worst_mean};
}

void wt_frame_stats_finish(struct wt_frame_stats *stats, const GArray *compiles,
                           const GArray *frame_ms)
{
    wt_top_settle(&stats->worst, WT_WORST_FRAMES);
    wt_jobs_merge(&stats->jobs, compiles, stats->row_jobs);
    add_jobs(stats);
    stats->row_overlap_us = wt_jobs_overlap_us(stats->row_jobs);
    stats->overlap_us = wt_jobs_overlap_us(stats->jobs);
    stats->rates = rates_of(frame_ms);
}

void wt_frame_stats_free(struct wt_frame_stats *stats)
{
    wt_map_free(&stats->unknown);
    wt_map_free(&stats->finishes);
    wt_map_free(&stats->shortages);
    wt_map_free(&stats->submits);
    wt_map_free(&stats->shaders);
    wt_array_free(&stats->row_jobs);
    wt_array_free(&stats->jobs);
    wt_array_free(&stats->worst.items);
    wt_array_free(&stats->times);
}

double wt_shader_wait_us(const struct wt_shader *shader)
{
    return shader->required && shader->caller_wait_us == 0 ? NAN : shader->caller_wait_us;
}

const struct wt_ctx_span *wt_span_of_rows(struct wt_ctx_span *span,
                                          const struct wt_frame_time *frame)
{
    span->kind = WT_SPAN_FRAME;
    span->number = frame->number;
    span->end_ns = frame->duration_us * WT_US;
    memcpy(span->declared_us, frame->declared_us, sizeof span->declared_us);
    return span;
}
