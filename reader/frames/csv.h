/* Event rows as CSV with named columns. */
#ifndef WT_READER_FRAMES_CSV_H
#define WT_READER_FRAMES_CSV_H

#include <stdio.h>

#include "reader/input/trace.h"

/* A row for each event, and one for a frame that has none. Returns the number of events. */
uint64_t wt_write_events_csv(FILE *out, struct wt_trace *trace);

#endif
