/* `wtrace diff`. Arrays of two are for A and B. */
#ifndef WT_READER_DIFF_DIFF_H
#define WT_READER_DIFF_DIFF_H

#include "analysis/diff/diff.h"
#include "reader/output/result.h"

json_object *wt_diff_json(const struct wt_trace traces[2], const struct wt_diff *diff);
void wt_print_diff(FILE *out, const struct wt_trace traces[2], const struct wt_diff *diff);

/* These two are the caller's to free. */
GString *wt_diff_verdict(const struct wt_diff *diff);
GPtrArray *wt_diff_warnings(const struct wt_diff *diff);

/* Returns -1 after a message if B is worse by more than `percent`, or if the runs hold too little
 * to tell. */
int wt_diff_check(const struct wt_diff *diff, double percent);

extern const char *const wt_measure_labels[WT_N_MEASURES];

#endif
