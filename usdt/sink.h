/* Private to the SDK: the file of an in-process writer. Whatever goes wrong with it costs the
 * program one warning on standard error, and never a signal, an exit or its errno. */
#ifndef WT_USDT_SINK_H
#define WT_USDT_SINK_H

#include <stdatomic.h>
#include <stddef.h>

struct wtrace_sink_;

/* NULL if `variable` is unset or its file cannot be made. `opened` counts the variable's files,
 * so that a second loop gets run.2.bin. */
struct wtrace_sink_ *wtrace_sink_open_(const char *variable, atomic_uint *opened,
                                       const void *header, size_t header_size);

/* Takes one whole record or row. */
void wtrace_sink_write_(struct wtrace_sink_ *sink, const void *bytes, size_t size);
void wtrace_sink_flush_(struct wtrace_sink_ *sink);

/* Flushes and frees. Accepts NULL. */
void wtrace_sink_close_(struct wtrace_sink_ *sink);

#endif
