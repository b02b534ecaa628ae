/* The file system as a target sees it: its root, and its rights. A path that the target chose is
 * opened only through this, so it leads to no file that the target could not read. */
#ifndef WT_LOADER_STACKS_VIEW_H
#define WT_LOADER_STACKS_VIEW_H

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

struct wt_file_view {
    int root; /* -1 if the target could not be looked into; nothing opens then */
    uid_t uid;
    gid_t gid;
    GArray *groups;        /* gid_t */
    uint32_t capabilities; /* those that let it read any file */
};

/* Each holder releases it once. */
struct wt_file_view *wt_file_view_of(pid_t thread);
struct wt_file_view *wt_file_view_hold(struct wt_file_view *view);
void wt_file_view_release(struct wt_file_view *view);

/* Shuts the view unless the thread still has it: what was learnt in between may then be of a
 * program with other rights. */
void wt_file_view_confirm(struct wt_file_view *view, pid_t thread);

/* Opens a regular file for reading. -1 if the target could not, or we cannot take on its rights. */
int wt_file_view_open(const struct wt_file_view *view, const char *path);

#endif
