/* Reading /proc. */
#ifndef WT_LOADER_PROC_H
#define WT_LOADER_PROC_H

#include <stdbool.h>
#include <sys/types.h>

/* Reads the start of /proc/PID/NAME into `text` and ends it with a NUL. Returns the length, or
 * -1 with errno. */
ssize_t wt_proc_read(pid_t pid, const char *name, char *text, size_t size);

/* The last number on the line of /proc/PID/status that begins with `key`, or -1. */
long wt_proc_status(pid_t pid, const char *key);

/* The process's name and its program's path; empty if they cannot be read. */
void wt_proc_comm(pid_t pid, char *comm, size_t size);
void wt_proc_exe(pid_t pid, char *path, size_t size);

/* Calls `visit` with each number that names an entry of `folder`, until it returns true.
 * Returns that number, or 0. */
pid_t wt_proc_find(const char *folder, bool (*visit)(pid_t id, void *context), void *context);

/* Visits each child of any of its threads. */
void wt_proc_each_child(pid_t pid, bool (*visit)(pid_t id, void *context), void *context);

#endif
