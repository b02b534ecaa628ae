/* Where the sampled time of one window or frame went. */
#ifndef WT_ANALYSIS_WHY_HOT_H
#define WT_ANALYSIS_WHY_HOT_H

#include "analysis/why/slow.h"

/* Of an array of struct wt_place: the busiest thread's innermost function that is in at least half
 * of its time, with the time in it and the stack from there outwards. Samples in a compiler, say,
 * never repeat a stack, but they share a caller. Zeros if there are no samples. */
struct wt_place wt_hot_spot(const GArray *samples);

#endif
