/* A run of windows or frames in fixed memory: neighbours share a bucket, and buckets double in
 * length as the run grows. Each keeps its longest member, so no spike is averaged away. */
#ifndef WT_READER_BASE_SERIES_H
#define WT_READER_BASE_SERIES_H

#include <stdint.h>

#include "reader/base/vec.h"

#define WT_SERIES_BUCKETS 512
#define WT_SERIES_VALUES 16

struct wt_bucket {
    uint64_t count, first, longest; /* the last two are window or frame numbers */
    double longest_ms;
    double sum[WT_SERIES_VALUES];
};

/* Zeroed is empty. */
struct wt_series {
    struct wt_vec buckets;
    unsigned doublings;
};

void wt_series_add(struct wt_series *series, uint64_t number, double ms, const double *values,
                   size_t value_count);

#endif
