/* Errors and notes for the user. Their text is made printable, so it may hold any name. */
#ifndef WT_READER_MESSAGE_H
#define WT_READER_MESSAGE_H

#include <glib.h>

/* Prints "wtrace: ..." on standard error, and returns -1. */
int wt_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints "wtrace: note: ..." on standard error, and keeps the text in `notes`. */
void wt_note(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
