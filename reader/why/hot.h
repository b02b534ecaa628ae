/* Where the sampled time of one window or frame went. */
#ifndef WT_READER_WHY_HOT_H
#define WT_READER_WHY_HOT_H

#include <stdint.h>

#include "reader/base/vec.h"

struct wt_sampled {
    double ms;
    uint32_t tid;
    const char *stack; /* its lines, from the innermost */
};

/* Of struct wt_sampled: the busiest thread's innermost function that is in at least half of its
 * time, with the time in it and the stack from there outwards. Samples in a compiler, say, never
 * repeat a stack, but they share a caller. `stack` is NULL if there are no samples. */
struct wt_sampled wt_hot_spot(const struct wt_vec *samples);

#endif
