/* Values by a 64-bit key, on GLib's hash table, listed in the order of their first use. Zeroed is
 * empty. A value stays at its address until the map is freed. */
#ifndef WT_ANALYSIS_BASE_MAP_H
#define WT_ANALYSIS_BASE_MAP_H

#include "analysis/base/array.h"

struct wt_map {
    GHashTable *by_key;
    GPtrArray *values;
};

/* The key's value, added as zeros if it is new. */
void *wt_map_get(struct wt_map *map, uint64_t key, size_t value_size);
/* NULL if there is none. */
void *wt_map_find(const struct wt_map *map, uint64_t key);
void wt_map_free(struct wt_map *map);

static inline size_t wt_map_count(const struct wt_map *map)
{
    return map->values ? map->values->len : 0;
}

/* NULL past the last. */
static inline void *wt_map_at(const struct wt_map *map, size_t i)
{
    return i < wt_map_count(map) ? map->values->pdata[i] : NULL;
}

/* A key for a text. `seed` may be the key of an earlier text, or any number. */
uint64_t wt_text_key(const char *text, uint64_t seed);

#define WT_GET(map, type, key) ((type *)wt_map_get(map, key, sizeof(type)))
#define WT_EACH_VALUE(type, item, map)                                     \
    for (size_t item##_at = 0; item##_at < wt_map_count(map); item##_at++) \
        for (type *item = wt_map_at(map, item##_at); item; item = NULL)

#endif
