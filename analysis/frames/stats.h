/* What one pass over event rows keeps. */
#ifndef WT_ANALYSIS_FRAMES_STATS_H
#define WT_ANALYSIS_FRAMES_STATS_H

#include "analysis/base/map.h"
#include "analysis/base/quantile.h"
#include "analysis/frames/digest.h"

#define WT_WORST_FRAMES 100 /* that are kept whole */

/* Events with one type, reason, kind or status. */
struct wt_event_tally {
    uint64_t number, count;
    double us, max_us; /* on the render thread; for a finish, its fence wait */
    double submit_us;  /* finishes only */
};

struct wt_shader {
    uint64_t hash, required, speculative;
    uint16_t stage;
    double compile_us, caller_wait_us;
};

struct wt_job_tally {
    double count, queue_wait_us, compile_us;
};

/* A frame of the rows, for when no .ctx has its span. */
struct wt_frame_time {
    uint64_t number, duration_us, declared_us[WTRACE_N_DECLARED];
};

/* Over every frame of the capture, slow or not; NaN without a context. */
struct wt_frame_rates {
    struct wt_percentiles ms;
    double count, mean_ms, fps, low_1_percent_fps;
};

/* Starts zeroed but for `in_detail`, which only the summary can do without. */
struct wt_frame_stats {
    bool in_detail;
    uint64_t frames, events, bad_times, absurd_frames;
    double retained, overwritten, duration_us;
    double queue_wait_us, compile_us;                    /* of required compiles */
    struct wt_event_tally known[WTRACE_EVENT_TYPES_END]; /* by type */
    struct wt_map unknown, finishes, shortages, submits; /* struct wt_event_tally */
    uint64_t transitions_to[2];                          /* by route */
    struct wt_map shaders;                               /* struct wt_shader, over `jobs` */
    GArray *row_jobs, *jobs;                             /* the second has those of .ctx too */
    struct wt_top worst;                                 /* struct wt_digest */
    GArray *times;                                       /* in detail: struct wt_frame_time */

    /* Set by wt_frame_stats_finish(). */
    struct wt_job_tally by_kind[WTRACE_JOB_PIPELINE + 1];
    double row_overlap_us, overlap_us;
    struct wt_frame_rates rates;
};

/* NaN if it is not known: only the rows have the wait, and they leave out the fast frames. */
double wt_shader_wait_us(const struct wt_shader *shader);

/* Makes a zeroed span stand in for a frame of the rows, and returns it. */
const struct wt_ctx_span *wt_span_of_rows(struct wt_ctx_span *span,
                                          const struct wt_frame_time *frame);

void wt_frame_stats_add(struct wt_frame_stats *stats, const struct wt_frame *frame);

/* Takes the context's jobs and frame lengths. */
void wt_frame_stats_finish(struct wt_frame_stats *stats, const GArray *compiles,
                           const GArray *frame_ms);
void wt_frame_stats_free(struct wt_frame_stats *stats);

#endif
