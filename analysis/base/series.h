/* A run of windows or frames in fixed memory: neighbours share a bucket, and buckets double in
 * length as the run grows. */
#ifndef WT_ANALYSIS_BASE_SERIES_H
#define WT_ANALYSIS_BASE_SERIES_H

#include <stdint.h>

#include "analysis/base/array.h"

#define WT_SERIES_BUCKETS 512
#define WT_SERIES_VALUES 26

struct wt_bucket {
    uint64_t count;
    double sum[WT_SERIES_VALUES];
};

/* Zeroed is empty. */
struct wt_series {
    GArray *buckets;
    unsigned doublings;
};

void wt_series_add(struct wt_series *series, const double *values, size_t value_count);

#endif
