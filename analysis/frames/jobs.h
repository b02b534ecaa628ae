/* The workers' jobs: shader compiles and background pipelines, from the rows and from .ctx.
 * A list of jobs is an array of struct wt_ctx_compile; one from the rows has no `tid`. */
#ifndef WT_ANALYSIS_FRAMES_JOBS_H
#define WT_ANALYSIS_FRAMES_JOBS_H

#include "analysis/base/array.h"
#include "analysis/frames/event.h"
#include "format/ctx.h"

/* Returns 0 unless the event is of type 1, 2 or 13. */
int wt_job_of_event(struct wt_ctx_compile *job, const struct wt_event *event);

/* The same for a job in the rows and in .ctx. */
uint64_t wt_job_key(const struct wt_ctx_compile *job);
const char *wt_job_kind_name(uint16_t kind);

static inline uint64_t wt_job_us(const struct wt_ctx_compile *job)
{
    return wt_elapsed_us(job->start_us, job->finish_us);
}

/* Fills `all` with the jobs of .ctx, and those of the rows that it lacks. */
void wt_jobs_merge(GArray **all, const GArray *from_ctx, const GArray *from_rows);

/* The intersection of each required job with each speculative one, summed, in O(n log n). */
double wt_jobs_overlap_us(const GArray *jobs);

/* The job that ran longest while `waiter` was queued, on its worker if that is known; or NULL. */
const struct wt_ctx_compile *wt_job_ahead(const GArray *jobs, const struct wt_ctx_compile *waiter);

#endif
