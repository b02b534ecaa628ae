#include "reader/base/top.h"

#include <string.h>

static int larger_first(const void *left, const void *right)
{
    const struct wt_rank *a = left, *b = right;
    return a->size != b->size ? WT_ORDER(b->size, a->size) : WT_ORDER(a->order, b->order);
}

void wt_top_settle(struct wt_top *top, size_t keep, size_t item_size)
{
    wt_vec_sort(&top->items, item_size, larger_first);
    if (top->items.count < keep)
        return;
    const struct wt_rank *last = (void *)((char *)top->items.items + (keep - 1) * item_size);
    top->items.count = keep;
    top->full = 1;
    top->floor = last->size;
}

void wt_top_offer(struct wt_top *top, size_t keep, const void *item, size_t item_size)
{
    if (!wt_top_wants(top, ((const struct wt_rank *)item)->size))
        return;
    memcpy(wt_vec_add(&top->items, item_size), item, item_size);
    if (top->items.count >= 2 * keep)
        wt_top_settle(top, keep, item_size);
}
