/* The processes that --all or --cgroup mean. */
#ifndef WT_LOADER_PROCESS_SCOPE_H
#define WT_LOADER_PROCESS_SCOPE_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* A cgroup's folder, from its path in the file system or as /proc/PID/cgroup has it. The caller
 * frees it. */
char *wt_cgroup_folder(const char *path);

/* The set of pids in a cgroup and below it, which the caller frees. With NULL, all of them. */
GHashTable *wt_list_processes(const char *cgroup_folder);

/* The service or container that a process runs in; empty if there is none. */
void wt_unit_of_process(pid_t pid, char *unit, size_t size);

/* The same from the text of /proc/PID/cgroup. */
void wt_unit_in(const char *cgroups, char *unit, size_t size);

#endif
