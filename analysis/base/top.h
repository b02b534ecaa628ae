/* The largest few items of a stream, in fixed memory. Zeroed is empty. */
#ifndef WT_ANALYSIS_BASE_TOP_H
#define WT_ANALYSIS_BASE_TOP_H

#include <stdint.h>

#include "analysis/base/array.h"

/* The first member of every item. Among equal sizes the lower `order` comes first. */
struct wt_rank {
    double size;
    uint64_t order;
};

struct wt_top {
    GArray *items;
    bool full;
    double floor; /* once full, nothing of this size or less can be among the largest */
};

static inline bool wt_top_wants(const struct wt_top *top, double size)
{
    return !top->full || size > top->floor;
}

void wt_top_add(struct wt_top *top, size_t keep, const void *item, size_t item_size);
/* Leaves the `keep` largest in `items`, largest first. */
void wt_top_settle(struct wt_top *top, size_t keep);

#define WT_TOP_ADD(top, keep, item) wt_top_add(top, keep, item, sizeof *(item))

#endif
