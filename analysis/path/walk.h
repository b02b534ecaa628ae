/* A span's critical path. It starts at the thread that ended the span. Where a thread was blocked,
 * or spun, it goes on with the thread that it waited for, in whichever process. */
#ifndef WT_ANALYSIS_PATH_WALK_H
#define WT_ANALYSIS_PATH_WALK_H

#include "analysis/path/history.h"

/* A piece of the path, or with `sample_ns` a sample of one. */
struct wt_step {
    double ns;
    struct wt_ctx_culprit culprit; /* without an id */
    uint32_t tid;
    uint32_t origin;  /* the state of the span's own thread meanwhile */
    bool is_estimate; /* it stands for others like it, which were too brief to be sent */
    bool is_outside;  /* its thread is another process's */
    bool in_gpu_driver, in_compiler;
    bool awaits_any;    /* as the span's own thread did meanwhile */
    uint64_t sample_ns; /* when the sample was taken */
    void *stack;
};

/* Returns an array of struct wt_step. Those that are no samples add up to the span. */
GArray *wt_walk(const struct wt_history *history, const struct wt_thread_history *thread,
                uint64_t start_ns, uint64_t end_ns);

/* Makes the steps agree with the kernel's exact sums in `usage->self_ns`; or if `has_sums` is
 * false, fills those in from the steps. */
void wt_fit_steps(GArray **steps, const struct wt_thread_history *thread, struct wt_usage *usage,
                  bool has_sums);

/* Counts as idle a long wait that only input from outside the process ended. */
void wt_mark_idle(GArray *steps);

/* Counts as idle the time in which an event loop polls for its next event. */
void wt_mark_polls_idle(GArray *steps);

/* Fills in the rest of the usage: what the waits and spins turned out to be. */
void wt_sum_steps(const GArray *steps, struct wt_usage *usage);

#endif
