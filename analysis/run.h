/* One loop's capture, as the analysis takes it: the statistics of its trace, the evidence of its
 * context, and a way to see that context again. */
#ifndef WT_ANALYSIS_RUN_H
#define WT_ANALYSIS_RUN_H

#include "analysis/evidence.h"
#include "analysis/frames/stats.h"
#include "analysis/windows/stats.h"
#include <string.h>

typedef void wt_record_visitor(const struct wt_ctx_record *record, void *visitor);

/* Context records in the order in which they were written, the same ones each time. */
struct wt_record_stream {
    /* `kinds` is a set of WT_CTX_BIT. */
    void (*replay)(const void *source, uint32_t kinds, wt_record_visitor *visit, void *visitor);
    const void *source;
};

struct wt_run {
    enum wt_trace_kind kind;
    struct wt_evidence evidence;
    struct wt_window_stats windows; /* one of these two is empty */
    struct wt_frame_stats frames;
    struct wt_record_stream stream;
    const struct wt_ctx_request *request; /* the one that the user asks about, or NULL */
    double budget_ms;                     /* what the user says that a frame may take, or 0 */
};

static inline bool wt_run_is_frames(const struct wt_run *run)
{
    return run->kind == WT_TRACE_ROWS;
}

/* The frames of --loop may be those of anything. */
static inline bool wt_run_draws(const struct wt_run *run)
{
    return wt_run_is_frames(run) && strcmp(run->evidence.capture.source, WT_LOOP_SOURCE) != 0;
}

static inline void wt_run_replay(const struct wt_run *run, uint32_t kinds, wt_record_visitor *visit,
                                 void *visitor)
{
    if (run->evidence.present)
        run->stream.replay(run->stream.source, kinds, visit, visitor);
}

static inline void wt_run_free(struct wt_run *run)
{
    wt_evidence_free(&run->evidence);
    wt_window_stats_free(&run->windows);
    wt_frame_stats_free(&run->frames);
}

#endif
