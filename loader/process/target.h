/* A traced process: who it is, and whether it still runs. */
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
    char comm[WT_NAME];
    char exe[256];
    char unit[WT_UNIT]; /* its service or container, or empty */
};

/* `pid` may be one of its threads. Says why on failure, unless it is `quiet`. */
int wt_target_open(struct wt_target *target, pid_t pid, bool quiet);
void wt_target_close(struct wt_target *target);

bool wt_target_has_exited(const struct wt_target *target);

/* Whether `thread` has ended, and another lives on. */
bool wt_target_has_lost_thread(const struct wt_target *target);

/* Reads its thread and its names again. */
void wt_target_refresh(struct wt_target *target);

/* A process's CLOCK_MONOTONIC less the kernel's. */
uint64_t wt_clock_offset_ns(pid_t pid);

/* A thread of `pid` that still has the process's memory, which the first one need not. 0 if none
 * has. */
pid_t wt_live_thread(pid_t pid);

/* How long ago a process began, and how much CPU time it has used. 0 if it is gone. */
uint64_t wt_age_ns(pid_t pid);
uint64_t wt_cpu_time_ns(pid_t pid);

#endif
