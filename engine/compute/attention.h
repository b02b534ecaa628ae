/* The KV cache, and causal attention over it. To take back rejected drafts, just write their
 * positions again. */
#ifndef ENGINE_ATTENTION_H
#define ENGINE_ATTENTION_H

#include "engine/compute/pool.h"
#include "engine/model/model.h"

struct kv_cache {
    size_t capacity;                              /* positions */
    float *keys[MAX_LAYERS], *values[MAX_LAYERS]; /* [capacity][kv_width] */
};

/* Makes room for `positions`, or for the whole context if that is less. */
bool kv_reserve(struct kv_cache *cache, const struct shape *shape, size_t positions,
                struct failure *failure);
void kv_free(struct kv_cache *cache);

/* Tokens at positions [pos, pos + tokens), whose keys and values are in the cache. */
struct attention {
    const struct shape *shape;
    const float *keys, *values; /* one layer's */
    size_t pos, tokens;
    const float *queries; /* [tokens][width] */
    float *out;           /* [tokens][width] */
};

void attention_run(struct attention *attention, struct pool *pool);

#endif
