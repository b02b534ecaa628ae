/* Whether a run became slower for a while or for good: a step, or a drift. It looks at the medians
 * of blocks of spans, so single spikes do not count. */
#ifndef WT_ANALYSIS_WHY_TREND_H
#define WT_ANALYSIS_WHY_TREND_H

#include <stddef.h>

#define WT_TREND_BLOCKS 64

enum wt_trend_kind {
    WT_TREND_NONE,
    WT_TREND_STEP,
    WT_TREND_DRIFT
};

/* Positions count the lengths that were given. */
struct wt_trend {
    enum wt_trend_kind kind;
    size_t count, blocks;
    size_t from, until; /* the slower part: for a drift, the last third */
    double before,
        during; /* the usual length outside that part, or in the first third; and in it */
    double medians[WT_TREND_BLOCKS];
};

struct wt_trend wt_find_trend(const double *lengths, size_t count);

/* The usual length at a position, if there is a trend. */
double wt_trend_level(const struct wt_trend *trend, size_t position);

#endif
