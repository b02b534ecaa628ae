/* A 95% interval for the difference of two ratios, such as ms per token. Neighbouring windows are
 * not independent, so what is resampled is long blocks of them. Pure, and seeded. */
#ifndef WT_ANALYSIS_DIFF_BOOTSTRAP_H
#define WT_ANALYSIS_DIFF_BOOTSTRAP_H

#include "analysis/base/series.h"

/* A bucket's part of the ratio. */
struct wt_ratio {
    double over, under;
};

typedef struct wt_ratio wt_ratio_of(const struct wt_bucket *bucket);

/* Half the interval's width; NaN if either run has fewer than WT_LEAST_BLOCKS members. */
double wt_bootstrap_margin(const struct wt_series *a, const struct wt_series *b,
                           wt_ratio_of *ratio);

#define WT_LEAST_BLOCKS 8

#endif
