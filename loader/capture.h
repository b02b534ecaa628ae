/* One capture, from the first attach to the last file: sources, then the drain, then the sinks. */
#ifndef WT_LOADER_CAPTURE_H
#define WT_LOADER_CAPTURE_H

#include "format/ctx.h"
#include "loader/options.h"
#include "loader/process/family.h"
#include "loader/process/launch.h"

/* Some member of the family has probes. `launch` may be NULL. Returns -1 after a message. */
int wt_capture_run(const struct wt_options *options, struct wt_family *family,
                   struct wt_launch *launch, enum wt_end *end);

#endif
