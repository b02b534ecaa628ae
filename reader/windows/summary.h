/* `wtrace FILE` for a window trace. */
#ifndef WT_READER_WINDOWS_SUMMARY_H
#define WT_READER_WINDOWS_SUMMARY_H

#include "reader/output/result.h"

json_object *wt_window_summary(const struct wt_trace *trace, bool with_requests);
void wt_print_window_summary(FILE *out, const struct wt_trace *trace);

/* For each T: ms, acceptance and ms per emitted token. */
void wt_put_size(json_object *row, const struct wt_group *group);
void wt_put_by_size(json_object *object, const struct wt_window_stats *stats);
void wt_print_by_size(FILE *out, const struct wt_window_stats *stats);

#endif
