/* `-- COMMAND`: starts it, and holds it and its children as each binary is mapped, so that the
 * probes are live before its first window or frame. It is held with ptrace, which lets go if the
 * tracer dies. */
#ifndef WT_LOADER_LAUNCH_H
#define WT_LOADER_LAUNCH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct wt_launch {
    const char *name;
    pid_t pid;
    int failure;   /* a pipe that brings errno if the command cannot be run */
    int greetings; /* see greeting.h */
    bool ended, is_released;
    int status;
    GHashTable *tracees; /* by pid */
    pid_t held;          /* one that is stopped, or 0 */
    int held_status;
    const volatile uint32_t *has_begun; /* not 0 once a loop runs, which holding would slow */
};

/* With `stdout_taken` the command's standard output goes to standard error. */
int wt_launch_start(struct wt_launch *launch, char **command, bool stdout_taken);

/* Lets them run until one has mapped more code, and returns true; or until a loop has begun;
 * or for a moment. */
bool wt_launch_advance(struct wt_launch *launch);

/* Lets them run free. For one that is inside a system call, a later call finishes that. */
void wt_launch_release(struct wt_launch *launch);

/* Waits for its end, which `terminate` brings about. -1, and says so, if it failed by itself. */
int wt_launch_finish(struct wt_launch *launch, bool terminate);

#endif
