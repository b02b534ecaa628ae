/* Finds the process that the user means, and waits until it or a descendant has probes. Each says
 * why if it fails. */
#ifndef WT_LOADER_FIND_H
#define WT_LOADER_FIND_H

#include "loader/options.h"
#include "loader/process/family.h"
#include "loader/process/launch.h"

/* A name that several processes of one tree have means that tree. */
int wt_find_running(const struct wt_options *options, struct wt_family *family);

int wt_find_launched(const struct wt_options *options, struct wt_launch *launch,
                     struct wt_family *family);

/* --all or --cgroup, which wait for nothing. */
int wt_find_all(const struct wt_options *options, struct wt_family *family);

/* --list */
int wt_list_traceable(const struct wt_options *options);

#endif
