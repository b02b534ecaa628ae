/* Exact order statistics in linear time, without a copy. GSL's selection is quadratic on values
 * laid out against it, and a sort takes several times as long. Each function takes doubles without
 * NaN, reorders them, and gives NaN for none. A quantile is sorted[min(n - 1, floor(q * n))]. */
#ifndef WT_ANALYSIS_BASE_QUANTILE_H
#define WT_ANALYSIS_BASE_QUANTILE_H

#include "analysis/base/array.h"

struct wt_percentiles {
    double p50, p90, p99, max;
    double worst_mean; /* of p99 and all after it: the largest 1% */
};

double wt_quantile(double *values, size_t count, double q);
double wt_median(GArray *values);
struct wt_percentiles wt_percentiles(GArray *values);

#endif
