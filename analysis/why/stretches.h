/* Matches a capture's long off-CPU stretches and its samples with the slow spans. */
#ifndef WT_ANALYSIS_WHY_STRETCHES_H
#define WT_ANALYSIS_WHY_STRETCHES_H

#include "analysis/why/slow.h"

/* Fills in `off_cpu`, `samples` and `hot` of each struct wt_slow. Returns the struct wt_place where
 * the loop's thread blocked longest. */
GArray *wt_find_stretches(GArray *slows, const struct wt_run *run);

#endif
