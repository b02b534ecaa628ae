#include "analysis/frames/jobs.h"

#include "analysis/base/map.h"

int wt_job_of_event(struct wt_ctx_compile *job, const struct wt_event *event)
{
    int is_pipeline = event->type == WTRACE_PIPELINE_ADOPTION;
    int is_required = event->type == WTRACE_REQUIRED_COMPILE;
    if (!is_pipeline && !is_required && event->type != WTRACE_SPECULATIVE_COMPILE)
        return 0;
    *job = (struct wt_ctx_compile){
        .submitted_us = event->a,
        .start_us = event->b,
        .finish_us = event->c,
        .hash = is_pipeline ? event->pipeline_hash : event->shader_hash,
        .ticket = event->ticket,
        .kind = is_required ? WTRACE_JOB_REQUIRED : WTRACE_JOB_SPECULATIVE,
        .stage = (uint16_t)event->pipeline_hash,
    };
    if (is_pipeline) {
        job->kind = WTRACE_JOB_PIPELINE;
        job->stage = 0;
    }
    return 1;
}

/* Shader jobs and pipeline jobs count their tickets separately, and a job need not have one. */
uint64_t wt_job_key(const struct wt_ctx_compile *job)
{
    uint64_t number = job->ticket ? job->ticket << 1 | 1 : job->start_us << 1;
    return number << 1 | (job->kind == WTRACE_JOB_PIPELINE);
}

const char *wt_job_kind_name(uint16_t kind)
{
    if (kind == WTRACE_JOB_REQUIRED)
        return "required compile";
    return kind == WTRACE_JOB_PIPELINE ? "background pipeline" : "speculative compile";
}

void wt_jobs_merge(GArray **all, const GArray *from_ctx, const GArray *from_rows)
{
    struct wt_map seen = {0};
    WT_EACH (const struct wt_ctx_compile, job, from_ctx) {
        *WT_GET(&seen, char, wt_job_key(job)) = 1;
        WT_ADD(all, struct wt_ctx_compile) = *job;
    }
    WT_EACH (const struct wt_ctx_compile, job, from_rows)
        if (!wt_map_find(&seen, wt_job_key(job)))
            WT_ADD(all, struct wt_ctx_compile) = *job;
    wt_map_free(&seen);
}

struct edge {
    uint64_t time_us;
    int32_t required, speculative; /* +1 where one starts, -1 where it ends */
};

static int by_time(const void *a, const void *b)
{
    return WT_ORDER(((const struct edge *)a)->time_us, ((const struct edge *)b)->time_us);
}

/* While r required and s speculative jobs run, r * s pairs intersect. */
double wt_jobs_overlap_us(const GArray *jobs)
{
    GArray *edges = NULL;
    WT_EACH (const struct wt_ctx_compile, job, jobs) {
        int r = job->kind == WTRACE_JOB_REQUIRED, s = job->kind == WTRACE_JOB_SPECULATIVE;
        if (!wt_job_us(job) || !(r || s))
            continue;
        WT_ADD(&edges, struct edge) = (struct edge){job->start_us, r, s};
        WT_ADD(&edges, struct edge) = (struct edge){job->finish_us, -r, -s};
    }
    wt_array_sort(edges, by_time);
    double overlap = 0, required = 0, speculative = 0;
    uint64_t since = 0;
    WT_EACH (const struct edge, edge, edges) {
        overlap += required * speculative * (double)(edge->time_us - since);
        required += edge->required;
        speculative += edge->speculative;
        since = edge->time_us;
    }
    wt_array_free(&edges);
    return overlap;
}

static uint32_t worker_of(const GArray *jobs, const struct wt_ctx_compile *wanted)
{
    WT_EACH (const struct wt_ctx_compile, job, jobs)
        if (wt_job_key(job) == wt_job_key(wanted))
            return job->tid;
    return 0;
}

const struct wt_ctx_compile *wt_job_ahead(const GArray *jobs, const struct wt_ctx_compile *waiter)
{
    const struct wt_ctx_compile *ahead = NULL;
    uint32_t worker = worker_of(jobs, waiter);
    uint64_t longest = 0;
    WT_EACH (const struct wt_ctx_compile, job, jobs) {
        int elsewhere = worker && job->tid ? job->tid != worker : job->kind == WTRACE_JOB_PIPELINE;
        if (elsewhere || !wt_job_us(job) || wt_job_key(job) == wt_job_key(waiter))
            continue;
        uint64_t from = job->start_us > waiter->submitted_us ? job->start_us : waiter->submitted_us;
        uint64_t to = job->finish_us < waiter->start_us ? job->finish_us : waiter->start_us;
        if (wt_elapsed_us(from, to) > longest) {
            longest = to - from;
            ahead = job;
        }
    }
    return ahead;
}
