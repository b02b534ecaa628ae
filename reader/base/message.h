/* Errors and notes for the user. Their text is made printable, so it may hold any name. */
#ifndef WT_READER_BASE_MESSAGE_H
#define WT_READER_BASE_MESSAGE_H

#include "reader/base/vec.h"

#define WT_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Prints "wtrace: ..." on standard error, and returns -1. */
int wt_fail(const char *format, ...) WT_PRINTF(1);

/* Prints "wtrace: note: ..." on standard error, and keeps the text in `notes`. */
void wt_note(struct wt_vec *notes, const char *format, ...) WT_PRINTF(2);

/* Frees a wt_vec of strings, such as `notes`. */
void wt_strings_free(struct wt_vec *strings);

#endif
