/* One capture, from the first attach to the last file: sources, then the drain, then the sinks. */
#ifndef WT_LOADER_CAPTURE_H
#define WT_LOADER_CAPTURE_H

#include "format/ctx.h"
#include "loader/metrics/exporter.h"
#include "loader/options.h"
#include "loader/process/family.h"
#include "loader/process/launch.h"

/* If the family has a root, some member has probes. `launch` and `exporter` may be NULL. Returns -1
 * after a message. */
int wt_capture_run(const struct wt_options *options, struct wt_family *family,
                   struct wt_launch *launch, struct wt_exporter *exporter, enum wt_end *end);

#endif
