/* Notices, while a loop runs, that it has become slower and stayed so. It compares blocks of about
 * a second by their means, since a neighbour can halve a loop's speed and leave its median alone.
 */
#ifndef WT_ANALYSIS_SLOWDOWN_H
#define WT_ANALYSIS_SLOWDOWN_H

#include <stddef.h>
#include <stdint.h>

#define WT_SLOWDOWN_BLOCKS 60

struct wt_block {
    uint64_t start_ns;
    double ns, spans, tokens;
};

/* Zeroed is empty. */
struct wt_slowdown {
    struct wt_block blocks[WT_SLOWDOWN_BLOCKS], open; /* the oldest is first */
    size_t count;
};

/* `ns` is without its idle time, and a frame has 1 token. Returns when the slowdown began that this
 * span has made sure of, or 0. The new pace is then the usual one. */
uint64_t wt_slowdown_add(struct wt_slowdown *slowdown, uint64_t start_ns, uint64_t ns,
                         uint32_t tokens);

#endif
