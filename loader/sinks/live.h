/* The live view, on standard output: a line a second for each loop, and one for each outlier. */
#ifndef WT_LOADER_SINKS_LIVE_H
#define WT_LOADER_SINKS_LIVE_H

#include "loader/dictionary.h"
#include "loader/sinks/entry.h"

struct wt_live {
    const struct wt_dictionary *dictionary;
    uint64_t start_ns, second_began_ns;
    struct wt_live_loop *loops[WT_MAX_LOOPS];
};

void wt_live_put(struct wt_live *live, const struct wt_entry *entry);

/* Returns -1 with errno if standard output fails. */
int wt_live_tick(struct wt_live *live, uint64_t now_ns);
void wt_live_free(struct wt_live *live);

#endif
