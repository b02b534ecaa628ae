#include "analysis/base/top.h"

#include <string.h>

static int larger_first(const void *left, const void *right)
{
    const struct wt_rank *a = left, *b = right;
    return a->size != b->size ? WT_ORDER(b->size, a->size) : WT_ORDER(a->order, b->order);
}

void wt_top_settle(struct wt_top *top, size_t keep)
{
    wt_array_sort(top->items, larger_first);
    if (wt_count(top->items) < keep)
        return;
    wt_array_truncate(top->items, keep);
    const struct wt_rank *last =
        (void *)(top->items->data + (keep - 1) * g_array_get_element_size(top->items));
    top->full = true;
    top->floor = last->size;
}

void wt_top_add(struct wt_top *top, size_t keep, const void *item, size_t item_size)
{
    if (!wt_top_wants(top, ((const struct wt_rank *)item)->size))
        return;
    memcpy(wt_array_extend(&top->items, item_size, 1), item, item_size);
    if (top->items->len >= 2 * keep)
        wt_top_settle(top, keep);
}
