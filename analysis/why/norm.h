/* How long a run's windows or frames should take, and so which of them are late. It comes from
 * their lengths alone, over the whole capture. */
#ifndef WT_ANALYSIS_WHY_NORM_H
#define WT_ANALYSIS_WHY_NORM_H

#include "analysis/run.h"
#include "analysis/why/trend.h"

#define WT_SMOOTH_FRAME_MS (1000.0 / 60)

struct wt_norm {
    bool of_frames;
    double typical_ms;                  /* the median; NaN if it is not known */
    double by_size_ms[WT_N_GROUPS + 1]; /* the same for each group of windows */
    double budget_ms;                   /* the user's, or 0 */
    double pace_ms;                     /* for wt_account_span() */
    double spread;                      /* from the first quartile to the third, over the median */
    double short_level;                 /* if is_uneven, the short spans' length over the median */
    bool is_uneven;                     /* short and long spans alternate */
    bool is_crawling;                   /* frames are evenly too long to be meant */
    bool is_on_a_rate;                  /* they keep a rate that displays and films have */
    size_t loading;                     /* frames before the first smooth stretch */
    struct wt_trend trend;              /* of the lengths after those, over their typical ones */
    double size_growth; /* how much longer windows became through their size, or 0 */
};

struct wt_norm wt_find_norm(const struct wt_run *run);

/* What the span at `position` should take, given the typical length of its kind. */
double wt_expected_ms(const struct wt_norm *norm, double typical_ms, size_t position);

bool wt_is_late(const struct wt_norm *norm, double ms, double expected_ms);

/* Whether anyone would notice this one span. */
bool wt_is_freeze(const struct wt_norm *norm, double ms, double expected_ms);

#endif
