/* Exact order statistics in linear time. Each takes a wt_vec of doubles without NaN, reorders it,
 * and gives NaN for an empty one. */
#ifndef WT_READER_BASE_QUANTILE_H
#define WT_READER_BASE_QUANTILE_H

#include "reader/base/vec.h"

/* A percentile is sorted[min(n - 1, floor(q * n))]. */
struct wt_percentiles {
    double p50, p90, p99, max;
    double worst_mean; /* of p99 and all after it: the largest 1% */
};

struct wt_percentiles wt_percentiles(struct wt_vec *values);
double wt_median(struct wt_vec *values);

#endif
