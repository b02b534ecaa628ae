/* The live view: a line a second for each loop, and one for each outlier. */
#ifndef WT_LOADER_LIVE_LIVE_H
#define WT_LOADER_LIVE_LIVE_H

#include "loader/live/lines.h"
#include "loader/sinks/file_set.h"

struct wt_live {
    const struct wt_options *options;
    const struct wt_file_facts *facts;
    uint64_t start_ns, second_began_ns;
    struct wt_live_loop *loops[WT_MAX_LOOPS];
};

void wt_live_put(struct wt_live *live, const struct wt_entry *entry);

/* With `is_last` it tells of a part of a second too. -1 with errno if the output fails. */
int wt_live_tick(struct wt_live *live, uint64_t now_ns, bool is_last);
void wt_live_free(struct wt_live *live);

#endif
