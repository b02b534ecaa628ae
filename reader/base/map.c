#include "reader/base/map.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct wt_map_slot {
    uint64_t key;
    size_t item; /* from 1; 0 in a free slot */
};

/* The seed is the table's address, so that a file cannot be made of keys that collide. */
static struct wt_map_slot *slot_of(const struct wt_map *map, uint64_t key)
{
    size_t mask = map->slot_count - 1;
    size_t at = XXH3_64bits_withSeed(&key, sizeof key, (uintptr_t)map->slots) & mask;
    while (map->slots[at].item && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void grow(struct wt_map *map)
{
    struct wt_map_slot *old = map->slots;
    size_t old_count = map->slot_count;
    map->slot_count = old_count ? 2 * old_count : 32;
    map->slots = wt_must(calloc(map->slot_count, sizeof *map->slots));
    for (size_t i = 0; i < old_count; i++)
        if (old[i].item)
            *slot_of(map, old[i].key) = old[i];
    free(old);
}

void *wt_map_get(struct wt_map *map, uint64_t key, size_t item_size)
{
    if (2 * map->items.count >= map->slot_count)
        grow(map);
    struct wt_map_slot *slot = slot_of(map, key);
    if (!slot->item) {
        memset(wt_vec_add(&map->items, item_size), 0, item_size);
        *slot = (struct wt_map_slot){key, map->items.count};
    }
    return (char *)map->items.items + (slot->item - 1) * item_size;
}

void *wt_map_find(const struct wt_map *map, uint64_t key, size_t item_size)
{
    size_t item = map->slot_count ? slot_of(map, key)->item : 0;
    return item ? (char *)map->items.items + (item - 1) * item_size : NULL;
}

void wt_map_free(struct wt_map *map)
{
    wt_vec_free(&map->items);
    free(map->slots);
    *map = (struct wt_map){0};
}
