/* `wtrace timeline`: the trace as Trace Event JSON, streamed. */
#ifndef WT_READER_TIMELINE_TIMELINE_H
#define WT_READER_TIMELINE_TIMELINE_H

#include "reader/timeline/writer.h"

/* Each reads the trace to its end. The first returns the number of trace events. */
uint64_t wt_write_timeline(FILE *out, struct wt_trace *trace);
void wt_write_windows(struct wt_writer *writer);
void wt_write_frames(struct wt_writer *writer);

/* These need only the .ctx. */
void wt_write_paths(struct wt_writer *writer);
void wt_write_requests(struct wt_writer *writer);

#endif
