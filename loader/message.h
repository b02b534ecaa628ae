/* The tracer's words to its user, on standard error. Whatever the arguments hold, each call
 * prints one line of printable text. */
#ifndef WT_LOADER_MESSAGE_H
#define WT_LOADER_MESSAGE_H

#include <stddef.h>

#define WT_PRINTF __attribute__((format(printf, 1, 2)))

WT_PRINTF void wt_inform(const char *format, ...);

/* Says "wtrace-bpf: ..." and returns -1. */
WT_PRINTF int wt_fail(const char *format, ...);

/* A line that the next one replaces. Shown only on a terminal. */
WT_PRINTF void wt_progress(const char *format, ...);

#endif
