/* The files that a process has mapped. */
#ifndef WT_LOADER_MAPPINGS_H
#define WT_LOADER_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define WT_MAX_BINARIES 2048 /* executable mappings of one process that are looked at */

struct wt_mapping {
    pid_t thread;
    uint64_t start, end;
    uint64_t base; /* where the start of the file is mapped */
    uint64_t dev, ino;
    bool executable;
    const char *path; /* as the process sees it; lasts only for the visit */
};

/* Visits each mapping of a file, and the vdso, whose `ino` is 0. -1 with errno if the list cannot
 * be read. */
int wt_each_mapping(pid_t thread, void (*visit)(const struct wt_mapping *mapping, void *context),
                    void *context);

/* Opens for reading the regular file behind an O_PATH `handle`, which it closes. It looks before it
 * opens, since opening a device or a pipe has effects. `ino` 0 takes any. -1 with errno. */
int wt_reopen_regular(int handle, uint64_t ino);

/* Opens the very file that is mapped, also if it was deleted or replaced, or belongs to another
 * mount namespace. -1 with errno; EINVAL for what is no regular file. */
int wt_mapping_open(const struct wt_mapping *mapping);

#endif
