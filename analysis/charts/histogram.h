/* How long a run's frames or decode windows took, in bins of equal ratio. */
#ifndef WT_ANALYSIS_CHARTS_HISTOGRAM_H
#define WT_ANALYSIS_CHARTS_HISTOGRAM_H

#include "analysis/run.h"

struct wt_bin {
    double from_ms, to_ms;
    uint64_t count;
};

/* An array of the bins that hold anything, shortest first. */
GArray *wt_histogram(const struct wt_run *run);

#endif
