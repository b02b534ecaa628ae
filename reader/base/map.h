/* Items found by a 64-bit key. Zeroed is empty. */
#ifndef WT_READER_BASE_MAP_H
#define WT_READER_BASE_MAP_H

#include <stdint.h>

#include "reader/base/vec.h"

struct wt_map {
    struct wt_vec items; /* in the order of their first use */
    struct wt_map_slot *slots;
    size_t slot_count;
};

/* The key's item, added as zeros if it is new. Adding may move the others. */
void *wt_map_get(struct wt_map *map, uint64_t key, size_t item_size);
/* NULL if there is none. */
void *wt_map_find(const struct wt_map *map, uint64_t key, size_t item_size);
void wt_map_free(struct wt_map *map);

#define WT_GET(map, type, key) ((type *)wt_map_get(map, key, sizeof(type)))
#define WT_FIND(map, type, key) ((type *)wt_map_find(map, key, sizeof(type)))

#endif
