/* `wtrace FILE` for event rows. */
#ifndef WT_READER_FRAMES_SUMMARY_H
#define WT_READER_FRAMES_SUMMARY_H

#include "reader/output/result.h"

json_object *wt_frame_summary(const struct wt_trace *trace);
void wt_print_frame_summary(FILE *out, const struct wt_trace *trace);

#endif
