/* An output file. It never replaces an input, and replaces an earlier output only when whole. */
#ifndef WT_READER_OUTPUT_FILE_H
#define WT_READER_OUTPUT_FILE_H

#include <stdio.h>

#include "reader/input/trace.h"

struct wt_file {
    const char *path; /* the caller's; "-" is standard output */
    char *target;     /* what `partial` replaces; both NULL for a device or a pipe */
    char *partial;
    FILE *out;
};

/* Returns -1 after a message if `path` is the trace or its .ctx. */
int wt_check_output(const char *path, const struct wt_trace *trace);

/* `second` may be NULL. Returns -1 after a message, with nothing to close. */
int wt_file_open(struct wt_file *file, const char *path, const struct wt_trace *first,
                 const struct wt_trace *second);

/* Keeps the file if `status` is 0 and every write succeeded, and then returns 0. */
int wt_file_close(struct wt_file *file, int status);

#endif
