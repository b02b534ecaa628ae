/* How long a loop's recent windows or frames took, and so what counts as slow for it while it is
 * still running. */
#ifndef WT_ANALYSIS_PACE_H
#define WT_ANALYSIS_PACE_H

#include <stddef.h>
#include <stdint.h>

#define WT_PACE_SPANS 256
#define WT_PACE_WARM_UP 8 /* spans before a multiple of the median means anything */

/* What makes a window or frame an outlier: a length, or else a multiple of the recent median. */
struct wt_threshold {
    uint64_t ns;
    double times_median;
    uint64_t least_late_ns; /* over the median, for a multiple */
};

struct wt_pace {
    double recent_ns[WT_PACE_SPANS];
    uint64_t count, median_ns;
};

void wt_pace_add(struct wt_pace *pace, uint64_t ns);

/* The length from which a span is an outlier; UINT64_MAX while that is not known. */
uint64_t wt_pace_outlier_ns(const struct wt_pace *pace, struct wt_threshold threshold);

/* The length from which all of a span's stacks are kept: under any that `why` calls late. */
uint64_t wt_pace_slow_ns(const struct wt_pace *pace);

/* How long a span may stay open before it is called a hang. */
uint64_t wt_pace_hang_ns(const struct wt_pace *pace);

#endif
