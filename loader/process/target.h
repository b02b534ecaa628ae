/* The traced process: who it is, and whether it still runs. */
#ifndef WT_LOADER_TARGET_H
#define WT_LOADER_TARGET_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "format/ctx.h"

struct wt_target {
    pid_t pid;
    pid_t thread; /* one that lives; probes and /proc lookups need its memory */
    int pidfd;    /* readable once the process has ended */
    uint32_t own_pid;
    uint64_t pid_ns_dev, pid_ns_ino;
    uint64_t clock_offset_ns; /* its CLOCK_MONOTONIC less the kernel's */
    uint64_t our_offset_ns;
    uint64_t code_signature;
    char comm[WT_COMM];
    char exe[256];
};

/* `pid` may be one of its threads. Says why on failure. */
int wt_target_open(struct wt_target *target, pid_t pid);
void wt_target_close(struct wt_target *target);

bool wt_target_has_exited(const struct wt_target *target);

/* Whether it has mapped or unmapped code, run another program or lost `thread` since the last
 * call. Cheap enough for every tick. */
bool wt_target_refresh(struct wt_target *target);

/* The time on its clock. */
uint64_t wt_target_now(const struct wt_target *target);

/* A thread of `pid` that still has the process's memory, which the first one need not. 0 if none
 * has. */
pid_t wt_live_thread(pid_t pid);

#endif
