/* The kernel's events on the forks, execs and mappings of code of the whole machine. */
#ifndef WT_LOADER_PROCESS_EVENTS_H
#define WT_LOADER_PROCESS_EVENTS_H

#include "loader/process/family.h"

struct wt_process_event {
    enum {
        WT_EVENT_FORK,
        WT_EVENT_EXEC,
        WT_EVENT_MAP,
        WT_EVENT_LOSS,
        WT_EVENT_OTHER
    } kind;
    pid_t pid, parent;
    struct wt_mapped is; /* only a mapping has more than its time */
};

/* These work on the family's `buffer`, `map_fd` and `events`. */
int wt_events_open(struct wt_family *family);
void wt_events_close(struct wt_family *family);

/* Adds the new ones to family->events, in order of time. They stay until the next poll. */
void wt_events_read(struct wt_family *family);

#endif
