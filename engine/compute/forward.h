/* The transformer's forward pass over a batch of tokens. */
#ifndef ENGINE_FORWARD_H
#define ENGINE_FORWARD_H

#include "engine/compute/attention.h"
#include "engine/compute/experts.h"

struct forward {
    const struct model *model;
    struct experts *experts;
    struct pool *pool;
    struct kv_cache *cache;
    float *x, *normed, *queries, *attended, *projected; /* [MAX_BATCH][width] */
    float *turns;  /* [MAX_BATCH][rope_width]: the cosine and sine for each pair */
    float *scores; /* [MAX_BATCH][experts] */
    float *logits; /* [outputs][vocabulary] */
    struct routing routing;
};

struct batch {
    const uint32_t *tokens;
    size_t pos, count; /* the cache must have room for these */
    size_t outputs;    /* how many of the last tokens get logits */
    bool draft;        /* use only each token's best expert */
};

/* The caller has set the first four members; the buffers go into `arena`. */
bool forward_allocate(struct forward *forward, struct arena *arena, struct failure *failure);
bool forward_run(struct forward *forward, const struct batch *batch, struct failure *failure);

/* The likeliest token after one of the last batch's outputs. */
uint32_t forward_best(const struct forward *forward, size_t output);

#endif
