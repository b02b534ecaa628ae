/* The flight recorder: the latest entries in fixed memory, written out around a trigger. */
#ifndef WT_LOADER_RECORDER_H
#define WT_LOADER_RECORDER_H

#include "loader/options.h"
#include "loader/sinks/file_set.h"

struct wt_recorder {
    struct wt_flight_options options;
    const char *path;
    const struct wt_file_facts *facts;
    /* Two halves. When the newer is full, the older is emptied and takes its place. */
    struct wt_recorder_half {
        char *bytes;
        size_t used;
    } newer, older;
    size_t half_size;
    uint64_t dropped_until_ns;  /* the time of the last entry that was let go */
    struct wt_file_set excerpt; /* open while `until_ns` is not 0 */
    uint64_t until_ns, at_most_until_ns;
    uint32_t excerpts;
    bool failed;
};

void wt_recorder_open(struct wt_recorder *recorder, const struct wt_options *options,
                      const struct wt_file_facts *facts);
void wt_recorder_put(struct wt_recorder *recorder, const struct wt_entry *entry);

/* These two return -1 once a write has failed. */
int wt_recorder_tick(struct wt_recorder *recorder, uint64_t now_ns);
int wt_recorder_close(struct wt_recorder *recorder, uint64_t now_ns);

#endif
