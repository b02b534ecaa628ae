/* The requests of a trace whose .ctx has none, or that has no .ctx. */
#ifndef WT_READER_REQUESTS_DERIVE_H
#define WT_READER_REQUESTS_DERIVE_H

#include "reader/input/trace.h"

/* Reads the trace to its end, and adds a request to the evidence for each run of one `req`.
 * Returns -1 after a message. */
int wt_derive_requests(struct wt_trace *trace);

#endif
