/* The few names that are most like one that was not found. */
#ifndef WT_LOADER_PROBES_NEAR_H
#define WT_LOADER_PROBES_NEAR_H

#include <stddef.h>

#define WT_NEAR_NAMES 5
#define WT_NEAR_LENGTH 128

/* Zeroed is empty. The nearest is first. */
struct wt_near {
    char names[WT_NEAR_NAMES][WT_NEAR_LENGTH];
    size_t distances[WT_NEAR_NAMES], count;
};

void wt_near_add(struct wt_near *near, const char *wanted, const char *name);

#endif
