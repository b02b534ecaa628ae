/* `wtrace FILE` for a window trace. */
#ifndef WT_READER_WINDOWS_SUMMARY_H
#define WT_READER_WINDOWS_SUMMARY_H

#include "reader/output/json.h"
#include "reader/windows/stats.h"

void wt_put_window_summary(json_object *summary, struct wt_window_stats *stats,
                           const struct wt_trace *trace);
void wt_say_window_summary(FILE *out, json_object *summary);

/* For each T: ms, acceptance and ms per emitted token. */
json_object *wt_by_size(const struct wt_window_stats *stats);
void wt_say_by_size(FILE *out, json_object *rows);

#endif
