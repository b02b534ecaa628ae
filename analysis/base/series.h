/* A run of windows or frames in fixed memory: neighbours share a bucket, and buckets double in
 * length as the run grows. Each keeps its longest member, so no spike is averaged away. */
#ifndef WT_ANALYSIS_BASE_SERIES_H
#define WT_ANALYSIS_BASE_SERIES_H

#include <stdint.h>

#include "analysis/base/array.h"

#define WT_SERIES_BUCKETS 512
#define WT_SERIES_VALUES 26

struct wt_bucket {
    uint64_t count, first, longest; /* the last two are window or frame numbers */
    double longest_ms;
    double sum[WT_SERIES_VALUES];
};

/* Zeroed is empty. */
struct wt_series {
    GArray *buckets;
    unsigned doublings;
};

void wt_series_add(struct wt_series *series, uint64_t number, double ms, const double *values,
                   size_t value_count);

#endif
