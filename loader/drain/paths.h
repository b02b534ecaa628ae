/* Gives a span that has just ended its critical path, with as many stacks as it is worth. */
#ifndef WT_LOADER_DRAIN_PATHS_H
#define WT_LOADER_DRAIN_PATHS_H

#include "loader/drain/drain.h"

/* Fills in the span's usage, flags and parts. For a slow one it also puts its long stretches and
 * its samples to the sinks. */
void wt_add_path(struct wt_drain *drain, size_t loop, struct wt_ctx_span *span,
                 const struct wt_totals *totals);

#endif
