/* Typed access to GLib's arrays. NULL is an empty array, and adding an item may move the others. */
#ifndef WT_ANALYSIS_BASE_ARRAY_H
#define WT_ANALYSIS_BASE_ARRAY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

static inline size_t wt_count(const GArray *array)
{
    return array ? array->len : 0;
}

/* Appends `count` items that are not initialised, and returns the first. */
static inline void *wt_array_extend(GArray **array, size_t item_size, size_t count)
{
    if (!*array)
        *array = g_array_new(FALSE, FALSE, (guint)item_size);
    size_t before = (*array)->len;
    return g_array_set_size(*array, (guint)(before + count))->data + before * item_size;
}

static inline void wt_array_truncate(GArray *array, size_t count)
{
    if (count < wt_count(array))
        g_array_set_size(array, (guint)count);
}

/* Equal items keep their order. */
static inline void wt_array_sort(GArray *array, GCompareFunc compare)
{
    if (array)
        g_array_sort(array, compare);
}

static inline void wt_array_free(GArray **array)
{
    if (*array)
        g_array_unref(*array);
    *array = NULL;
}

#define WT_ADD(array, type) (*(type *)wt_array_extend(array, sizeof(type), 1))
#define WT_AT(array, type, i) g_array_index(array, type, i)
#define WT_FIRST(array, type) ((array) && (array)->len ? &WT_AT(array, type, 0) : NULL)
#define WT_EACH(type, item, array)                                                             \
    for (type *item = WT_FIRST(array, type); item && item < &WT_AT(array, type, (array)->len); \
         item++)

/* -1, 0 or 1, for a sort's comparison. */
#define WT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Sorts items whose first member is a double, largest first, and keeps at most `keep`. */
void wt_keep_largest(GArray *array, size_t keep);

#endif
