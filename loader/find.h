/* Finding the process to trace, and listing those that could be. */
#ifndef WT_LOADER_FIND_H
#define WT_LOADER_FIND_H

#include "loader/probes/survey.h"
#include "loader/process/launch.h"

/* These two open `target` and leave at least one find in `survey`, or say why not. */
int wt_find_running(const char *pid_or_name, bool wait, struct wt_target *target,
                    struct wt_survey *survey);

/* The command itself or, if it is a script or a launcher, the first process under it that has
 * probes. If the command ends first, wt_launch_finish() may have the better reason: this then
 * says nothing. */
int wt_find_launched(struct wt_launch *launch, struct wt_target *target, struct wt_survey *survey);

/* --list */
int wt_list_traceable(struct wt_survey *survey);

#endif
