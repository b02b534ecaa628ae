/* The latest entries, in fixed memory. */
#ifndef WT_LOADER_RECORDER_HISTORY_H
#define WT_LOADER_RECORDER_HISTORY_H

#include <glib.h>

#include "loader/sinks/entry.h"

/* Starts zeroed but for `most_bytes`. */
struct wt_entry_history {
    size_t most_bytes, bytes;
    GQueue entries;            /* struct wt_entry, from the oldest on */
    uint64_t dropped_until_ns; /* the time of the last one that was let go */
};

void wt_entry_history_add(struct wt_entry_history *history, const struct wt_entry *entry);
void wt_entry_history_free(struct wt_entry_history *history);

#endif
