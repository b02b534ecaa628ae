/* Reads event rows a frame at a time. */
#ifndef WT_READER_INPUT_ROWS_H
#define WT_READER_INPUT_ROWS_H

#include "reader/input/row.h"
#include "reader/input/source.h"

#define WT_MAX_LINE 65536
#define WT_MAX_FRAME_EVENTS 1048576

struct wt_rows {
    struct wt_source *source; /* these two are the caller's */
    GPtrArray *notes;
    uint64_t line;
    int has_next;
    struct wt_frame_row next; /* the frame that wt_rows_read() gives next */
    uint64_t next_line;
    struct wt_frame frame;
    uint64_t uneven, first_uneven_line; /* frames whose events do not number `retained` */
};

/* Reads up to the first frame row. Returns 1, 0 if the text is not event rows, or -1. */
int wt_rows_open(struct wt_rows *rows, struct wt_source *source, GPtrArray *notes);
void wt_rows_close(struct wt_rows *rows);

/* The frame lasts until the next call. NULL at the end, or with `source->failed` set. */
const struct wt_frame *wt_rows_read(struct wt_rows *rows);

#endif
