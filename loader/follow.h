/* Keeps the targets in step with the family: attaches to new processes and new code, notes where
 * that came late, and lets go of those that have ended. */
#ifndef WT_LOADER_FOLLOW_H
#define WT_LOADER_FOLLOW_H

#include "loader/drain/drain.h"
#include "loader/process/family.h"
#include "loader/process/launch.h"

struct wt_follower {
    struct wt_family *family;
    const struct wt_launch *launch; /* or NULL */
    struct wt_targets *targets;
    struct wt_drain *drain;
    int epoll; /* gets each target's pidfd */
    bool is_running, failed;
    char told_refusal[sizeof((struct wt_targets *)0)->refusal];
};

/* Returns whether the kernel had events, and all were of other processes. */
bool wt_follow(struct wt_follower *follower, bool is_tick);

/* Returns how many live on. One that has ended stays until the ring has been drained again. */
size_t wt_reap_targets(struct wt_follower *follower, bool is_drained, uint64_t now_ns);

#endif
