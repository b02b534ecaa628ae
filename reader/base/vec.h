/* Memory, and a growing array. Running out of memory ends the program with a message. */
#ifndef WT_READER_BASE_VEC_H
#define WT_READER_BASE_VEC_H

#include <stddef.h>

#define WT_COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Returns what an allocator gave, unless that is NULL. */
void *wt_must(void *allocated) __attribute__((returns_nonnull));

/* Zeroed is empty. Adding an item may move the others. */
struct wt_vec {
    void *items;
    size_t count, capacity;
};

void wt_vec_grow(struct wt_vec *vec, size_t item_size);
void wt_vec_free(struct wt_vec *vec);
void wt_vec_sort(struct wt_vec *vec, size_t item_size, int (*compare)(const void *, const void *));

/* The new item is not initialised. */
static inline void *wt_vec_add(struct wt_vec *vec, size_t item_size)
{
    if (vec->count == vec->capacity)
        wt_vec_grow(vec, item_size);
    return (char *)vec->items + vec->count++ * item_size;
}

/* The same for `count` items in a row. */
void *wt_vec_extend(struct wt_vec *vec, size_t item_size, size_t count);

#define WT_ADD(vec, type) (*(type *)wt_vec_add(vec, sizeof(type)))
#define WT_AT(vec, type, i) (((type *)(vec)->items)[i])
#define WT_EACH(type, item, vec) \
    for (type *item = (vec)->items; item && item < (type *)(vec)->items + (vec)->count; item++)

/* -1, 0 or 1, for a sort's comparison. */
#define WT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
