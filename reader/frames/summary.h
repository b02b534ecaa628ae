/* `wtrace FILE` for event rows. */
#ifndef WT_READER_FRAMES_SUMMARY_H
#define WT_READER_FRAMES_SUMMARY_H

#include "reader/frames/stats.h"

void wt_put_frame_summary(json_object *summary, const struct wt_frame_stats *stats,
                          struct wt_trace *trace);
void wt_say_frame_summary(FILE *out, json_object *summary);

void wt_put_shader(json_object *object, const struct wt_shader *shader);

#endif
