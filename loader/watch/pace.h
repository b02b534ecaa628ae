/* How long a stream's recent windows or frames took, and so what counts as slow for it. Pure. */
#ifndef WT_LOADER_PACE_H
#define WT_LOADER_PACE_H

#include <stddef.h>

#include "loader/options.h"

#define WT_PACE_SPANS 256
#define WT_PACE_WARM_UP 8 /* spans before a multiple of the median means anything */

struct wt_pace {
    uint64_t recent_ns[WT_PACE_SPANS];
    uint64_t count, median_ns;
};

void wt_pace_add(struct wt_pace *pace, uint64_t ns);

/* The length from which a span is an outlier; UINT64_MAX while that is not known. */
uint64_t wt_pace_outlier_ns(const struct wt_pace *pace, struct wt_threshold threshold);

/* The length from which a span's samples are kept: lower than any reader's idea of an outlier. */
uint64_t wt_pace_slow_ns(const struct wt_pace *pace);

/* How long a span may stay open before it is called a hang. */
uint64_t wt_pace_hang_ns(const struct wt_pace *pace);

/* Sorts `values`, and returns the one at floor(q * count). */
uint64_t wt_percentile(uint64_t *values, size_t count, double q);

#endif
