/* `-- COMMAND`: starts it, and holds it as each binary is mapped, so that the probes are live
 * before its first window or frame. It is held with ptrace, which lets go if the tracer dies. */
#ifndef WT_LOADER_LAUNCH_H
#define WT_LOADER_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct wt_launch {
    const char *name;
    pid_t pid;
    int failure; /* a pipe that brings errno if the command cannot be run */
    bool traced, held, mapping_code, ended;
    int status;
    uint64_t hold_until_ns;
};

/* With `stdout_taken` the command's standard output goes to standard error. */
int wt_launch_start(struct wt_launch *launch, char **command, bool stdout_taken);

/* Lets it run until it has mapped more code, or for a moment. False once it has ended. */
bool wt_launch_advance(struct wt_launch *launch);

/* Lets it run free. If it is inside a system call, a later call finishes that. */
void wt_launch_release(struct wt_launch *launch);

/* Waits for its end, which `terminate` brings about. -1, and says so, if it failed by itself. */
int wt_launch_finish(struct wt_launch *launch, bool terminate);

#endif
