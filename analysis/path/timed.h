/* A late span's critical path in order of time: how it is kept, and who did what when. */
#ifndef WT_ANALYSIS_PATH_TIMED_H
#define WT_ANALYSIS_PATH_TIMED_H

#include "analysis/definitions.h"

struct wt_run;

/* Adds the next step, or makes the last one longer. Times count from the span's start. */
void wt_add_timed_step(GArray **timed, uint32_t culprit, double from_ns, double to_ns);

/* Moves those that fit into the record, and frees the array. */
void wt_keep_longest_steps(struct wt_ctx_steps *record, GArray **timed);

typedef void wt_path_visitor(const struct wt_ctx_span *span, const struct wt_ctx_steps *steps,
                             void *visitor);

/* Visits each span in the run's range that has its steps. */
void wt_visit_timed_paths(const struct wt_run *run, wt_path_visitor *visit, void *visitor);

/* The stack in which a culprit had most of its time in the span; 0 if none was kept. */
uint32_t wt_main_stack(const struct wt_ctx_span *span, uint32_t culprit);

/* A thread's time in one state on the path. */
struct wt_piece {
    uint64_t start_us, end_us;
    struct wt_waiter is;
    const struct wt_task *waits_for; /* NULL at the path's end */
    uint32_t culprit;                /* only there */
    size_t woken_by;                 /* 1 more than the index of the waker's piece, or 0 */
};

/* An array of struct wt_piece, in the order of their starts. */
GArray *wt_pieces_of(const struct wt_ctx_steps *steps, const struct wt_definitions *definitions);

/* Hop `depth` of a culprit's chain; past the last hop, the culprit itself. */
static inline struct wt_waiter wt_waiter_at(const struct wt_culprit *culprit, uint32_t depth)
{
    return depth < culprit->n_hops
               ? culprit->hops[depth]
               : (struct wt_waiter){culprit->task, culprit->object, culprit->cause};
}

#endif
