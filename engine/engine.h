/* A loaded model with its tiers and threads, ready for passes. It must not move once open. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/compute/forward.h"
#include "engine/tiers/adapter.h"

#define NO_BUDGET SIZE_MAX

struct engine_settings {
    const char *model;
    const char *gpu; /* "cuda", "hip" or NULL */
    size_t threads;
    size_t vram_bytes, ram_bytes;
    size_t ram_moves;
    bool mapped;
};

struct engine {
    struct arena arena;
    struct file file;
    struct model model;
    uint32_t *heat;
    struct top top;
    struct ram ram;
    struct adapter adapter;
    struct pool pool;
    struct experts experts;
    struct kv_cache cache;
    struct forward forward;
};

/* Call engine_close() even if it fails. */
bool engine_open(struct engine *engine, const struct engine_settings *settings,
                 struct wtrace_loop *trace, struct failure *failure);
void engine_close(struct engine *engine);

#endif
