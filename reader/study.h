/* A trace read to its end: what the summary, `why`, `diff` and the report are made from. */
#ifndef WT_READER_STUDY_H
#define WT_READER_STUDY_H

#include "reader/frames/stats.h"
#include "reader/windows/stats.h"

struct wt_study {
    struct wt_trace *trace; /* the caller's */
    struct wt_window_stats windows;
    struct wt_frame_stats frames;
};

/* Only the summary can do without `detail`. Returns NULL after a message. */
struct wt_study *wt_study_read(struct wt_trace *trace, int detail);
void wt_study_free(struct wt_study *study);

static inline int wt_study_is_frames(const struct wt_study *study)
{
    return study->trace->kind == WT_TRACE_ROWS;
}

/* A new result that holds the keys every result has: file, kind, lost, capture and notes. */
json_object *wt_study_result(const struct wt_study *study);

json_object *wt_summary(struct wt_study *study);
void wt_say_summary(FILE *out, json_object *summary);

#endif
