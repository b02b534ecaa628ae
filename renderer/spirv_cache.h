/* Compiled shaders by the hash of their GLSL: the latest in memory, and all of them in a folder
 * if there is one. A file that is damaged or cannot be written costs a compile, and no more. */
#ifndef RENDERER_SPIRV_CACHE_H
#define RENDERER_SPIRV_CACHE_H

#include <stdatomic.h>

#include "renderer/spirv.h"

#define SPIRV_CACHE_IN_MEMORY 256

struct spirv_cache {
    const char *folder; /* NULL for none */
    atomic_bool warned;
    unsigned next; /* the entry to replace */
    struct spirv_entry {
        uint64_t hash;
        struct spirv code;
    } entries[SPIRV_CACHE_IN_MEMORY];
};

/* Takes a zeroed cache, and makes the folder if it is missing. */
bool spirv_cache_open(struct spirv_cache *cache, const char *folder);
void spirv_cache_close(struct spirv_cache *cache);

/* For the render thread. Both make a copy; a miss has no words. */
struct spirv spirv_cache_find(const struct spirv_cache *cache, uint64_t hash);
void spirv_cache_remember(struct spirv_cache *cache, uint64_t hash, struct spirv code);

/* Writes the file. For any thread. */
void spirv_cache_save(struct spirv_cache *cache, uint64_t hash, struct spirv code);

#endif
