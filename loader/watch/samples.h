/* On-CPU samples wait here until their span ends: only a slow one's are unwound and written. */
#ifndef WT_LOADER_SAMPLES_H
#define WT_LOADER_SAMPLES_H

#include "loader/output/entry.h"
#include "loader/watch/unwind.h"

#define WT_PENDING_SAMPLES 64

struct wt_samples {
    struct wt_unwinder *unwinder;
    const struct wt_outlet *outlet;
    struct wt_sample_message pending[WT_PENDING_SAMPLES];
    uint64_t added;
    double of_loop, in_driver; /* recent samples */
};

/* When there is no room the oldest goes, and is written if it was taken from `slow_since_ns` on. */
void wt_samples_add(struct wt_samples *samples, const struct wt_sample_message *message,
                    uint64_t slow_since_ns);

/* Writes the samples that were taken in [from_ns, to_ns]. */
void wt_samples_write(struct wt_samples *samples, uint64_t from_ns, uint64_t to_ns);

/* Call as a span ends: the share of the loop's time on the CPU that was inside a GPU driver. A
 * span with few samples of its own leans on those before it. */
double wt_samples_driver_share(struct wt_samples *samples);

/* The stack of the thread's latest sample, or 0. */
uint32_t wt_samples_latest_stack(struct wt_samples *samples, uint32_t tid);

#endif
