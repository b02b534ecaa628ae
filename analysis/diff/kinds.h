/* The parts of a comparison that depend on the kind of trace. Each sets `main`, `margin`,
 * `is_unequal_work` and its own member, and gives the tokens or frames of each breakdown. */
#ifndef WT_ANALYSIS_DIFF_KINDS_H
#define WT_ANALYSIS_DIFF_KINDS_H

#include "analysis/diff/diff.h"

void wt_compare_windows(struct wt_diff *diff, const struct wt_breakdown *const breakdowns[2],
                        double units[2]);
void wt_compare_frames(struct wt_diff *diff, const struct wt_breakdown *const breakdowns[2],
                       double units[2]);

/* Appends a change, if it exists. */
void wt_add_change(GArray **changes, struct wt_change change);

#endif
