#include "analysis/base/map.h"

#include <string.h>
#include <xxhash.h>

/* The seed is an address, which differs from run to run: a file cannot be made of keys that
 * collide. */
static guint hash_key(const void *key)
{
    static const char seed;
    return (guint)XXH3_64bits_withSeed(&key, sizeof key, (uintptr_t)&seed);
}

void *wt_map_find(const struct wt_map *map, uint64_t key)
{
    return map->by_key ? g_hash_table_lookup(map->by_key, GSIZE_TO_POINTER(key)) : NULL;
}

void *wt_map_get(struct wt_map *map, uint64_t key, size_t value_size)
{
    void *value = wt_map_find(map, key);
    if (value)
        return value;
    if (!map->by_key)
        *map = (struct wt_map){g_hash_table_new(hash_key, NULL),
                               g_ptr_array_new_with_free_func(g_free)};
    value = g_malloc0(value_size);
    g_hash_table_insert(map->by_key, GSIZE_TO_POINTER(key), value);
    g_ptr_array_add(map->values, value);
    return value;
}

void wt_map_free(struct wt_map *map)
{
    if (!map->by_key)
        return;
    g_hash_table_unref(map->by_key);
    g_ptr_array_unref(map->values);
    *map = (struct wt_map){0};
}

uint64_t wt_text_key(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}
