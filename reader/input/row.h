/* Parses one line of the event rows. Pure. */
#ifndef WT_READER_INPUT_ROW_H
#define WT_READER_INPUT_ROW_H

#include "analysis/frames/event.h"

enum wt_row_kind {
    WT_ROW_NOTHING, /* blank, or a comment */
    WT_ROW_FRAME,
    WT_ROW_EVENT,
    WT_ROW_MALFORMED
};

struct wt_row {
    union {
        struct wt_frame_row frame;
        struct wt_event event;
        uint64_t cells[12];
    };
    char problem[160]; /* of a malformed row */
};

/* The line ends at `end`, where there must be a byte to read that is no digit. Takes what a
 * spreadsheet makes of a row too: quotes, spaces, semicolons or tabs, and empty cells after it. */
enum wt_row_kind wt_row_parse(struct wt_row *row, const char *line, const char *end);

#endif
