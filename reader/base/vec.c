#include "reader/base/vec.h"

#include <stdio.h>
#include <stdlib.h>

void *wt_must(void *allocated)
{
    if (!allocated) {
        fputs("wtrace: out of memory\n", stderr);
        exit(1);
    }
    return allocated;
}

void wt_vec_grow(struct wt_vec *vec, size_t item_size)
{
    vec->capacity = vec->capacity ? 2 * vec->capacity : 16;
    vec->items = wt_must(reallocarray(vec->items, vec->capacity, item_size));
}

void *wt_vec_extend(struct wt_vec *vec, size_t item_size, size_t count)
{
    while (vec->capacity - vec->count < count)
        wt_vec_grow(vec, item_size);
    vec->count += count;
    return (char *)vec->items + (vec->count - count) * item_size;
}

void wt_vec_free(struct wt_vec *vec)
{
    free(vec->items);
    *vec = (struct wt_vec){0};
}

void wt_vec_sort(struct wt_vec *vec, size_t item_size, int (*compare)(const void *, const void *))
{
    if (vec->count > 1)
        qsort(vec->items, vec->count, item_size, compare);
}
