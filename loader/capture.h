/* One capture, from the attach to the last count. */
#ifndef WT_LOADER_CAPTURE_H
#define WT_LOADER_CAPTURE_H

#include "loader/options.h"
#include "loader/probes/survey.h"
#include "loader/process/launch.h"

/* Traces `target`, whose finds are in `survey`, until something ends the capture. `launch` is
 * NULL unless we started it. Returns -1, having said why, if anything failed. */
int wt_capture_run(const struct wt_options *options, struct wt_target *target,
                   struct wt_survey *survey, struct wt_launch *launch, enum wt_end *end);

#endif
