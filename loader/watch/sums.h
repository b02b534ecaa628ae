/* What the kernel has summed up, turned into .ctx records: threads and their limits, who had the
 * CPU, and faults by file. */
#ifndef WT_LOADER_SUMS_H
#define WT_LOADER_SUMS_H

#include "loader/output/entry.h"
#include "loader/watch/kernel.h"

#define WT_KNOWN_PATHS 64

struct wt_sums {
    const struct wt_kernel *kernel;
    const struct wt_programs *programs;
    const struct wt_target *target;
    const struct wt_outlet *outlet;
    struct wt_thread_message limits; /* as last written */
    struct wt_known_path {
        struct wt_file_key key;
        char path[256];
    } paths[WT_KNOWN_PATHS];
};

void wt_sums_put_thread(struct wt_sums *sums, const struct wt_thread_message *message);

/* Empties the maps of rivals and files. */
void wt_sums_drain(struct wt_sums *sums, uint64_t now_ns);

/* As the capture ends: what each thread has not reported yet. */
void wt_sums_put_remainders(struct wt_sums *sums, uint64_t now_ns);

#endif
