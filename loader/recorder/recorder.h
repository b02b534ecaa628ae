/* The flight recorder: it writes the seconds around each incident. Into a folder, an excerpt is of
 * the one loop that had the incident; else it is of the whole capture. */
#ifndef WT_LOADER_RECORDER_RECORDER_H
#define WT_LOADER_RECORDER_RECORDER_H

#include "loader/live/lines.h"
#include "loader/recorder/history.h"
#include "loader/recorder/store.h"
#include "loader/sinks/file_set.h"

struct wt_recorder {
    const struct wt_options *options;
    const struct wt_file_facts *facts;
    struct wt_entry_history history;
    struct wt_store store;
    struct wt_verdicts verdicts;
    GPtrArray *storms; /* those that still go on */
    uint32_t excerpts;
    bool failed;
};

void wt_recorder_open(struct wt_recorder *recorder, const struct wt_options *options,
                      const struct wt_file_facts *facts);
void wt_recorder_put(struct wt_recorder *recorder, const struct wt_entry *entry);

/* These two return -1 once a write has failed, except into a folder, where it tries again. */
int wt_recorder_tick(struct wt_recorder *recorder, uint64_t now_ns);
int wt_recorder_close(struct wt_recorder *recorder, uint64_t now_ns);

#endif
