/* `wtrace frames`: every frame with its causes, written as it is read. */
#ifndef WT_READER_FRAMES_LIST_H
#define WT_READER_FRAMES_LIST_H

#include "analysis/why/norm.h"
#include "reader/input/trace.h"
#include "reader/output/result.h"

/* The trace has been read. Returns how many frames it wrote. */
uint64_t wt_write_frame_list(FILE *out, const struct wt_trace *trace, enum wt_list_format format);

#endif
