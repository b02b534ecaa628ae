/* What is worth keeping of one frame's events, in a fixed size. */
#ifndef WT_ANALYSIS_FRAMES_DIGEST_H
#define WT_ANALYSIS_FRAMES_DIGEST_H

#include "analysis/base/top.h"
#include "analysis/frames/jobs.h"

#define WT_FRAME_ITEMS 5

/* A wait that no compile or pipeline event covers, and what last brought a pipeline into use
 * before it: a route transition, or the pipeline's creation. */
struct wt_late_wait {
    uint64_t us;
    struct wt_event transition; /* of type 0 if there was none */
};

struct wt_digest {
    struct wt_rank rank; /* its duration in ms, and its place in the file */
    struct wt_frame_row row;
    uint64_t covered_us; /* by timed events, each microsecond once */
    uint64_t declared_us[WTRACE_N_DECLARED];
    struct wt_event items[WT_FRAME_ITEMS]; /* the longest; of type 0 where there are fewer */
    struct wt_ctx_compile queued;          /* the required compile that was queued longest */
    struct wt_late_wait after_transition;  /* the longest */
    struct wt_event last_transition;
    uint64_t last_event_us;
};

static inline uint64_t wt_digest_uncovered_us(const struct wt_digest *digest)
{
    return digest->row.duration_us - MIN(digest->covered_us, digest->row.duration_us);
}

void wt_digest_frame(struct wt_digest *digest, const struct wt_frame *frame);

#endif
