/* The live view, on standard output: a line a second, and one for each outlier. */
#ifndef WT_LOADER_LIVE_H
#define WT_LOADER_LIVE_H

#include <stdbool.h>

#include "format/window.h"
#include "reader/account.h"

#define WT_LIVE_SPANS 2048 /* percentiles are over the second's last so many */

/* One stream's second so far. */
struct wt_live {
    uint64_t lengths_ns[WT_LIVE_SPANS];
    uint64_t spans, tokens, outliers, lost;
    struct wt_account account;
    bool frames, explained;
};

/* A span that has ended, as the live view needs it. */
struct wt_live_span {
    const struct wt_ctx_span *span;
    const struct wt_window *window; /* NULL for a frame */
    uint64_t median_ns;
    bool outlier;
    const char *stack; /* of its longest stretch off the CPU, or NULL */
};

/* `label` begins each line: the time since the start, and the stream if there are several. */
void wt_live_add(struct wt_live *live, const char *label, const struct wt_live_span *ended);
void wt_live_end_second(struct wt_live *live, const char *label, double seconds);

#endif
