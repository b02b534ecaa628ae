/* The transformer's forward pass over a batch of tokens. */
#ifndef ENGINE_FORWARD_H
#define ENGINE_FORWARD_H

#include "engine/compute/attention.h"
#include "engine/compute/experts.h"

struct forward {
    const struct model *model;
    struct experts *experts;
    struct pool *pool;
    float *x, *normed, *queries, *attended, *projected; /* [MAX_BATCH][width] */
    float *keys, *values;                               /* [MAX_BATCH][kv_width] */
    float *turns;  /* [MAX_BATCH][rope_width]: the cosine and sine for each pair */
    float *scores; /* [MAX_BATCH][experts] */
    float *logits; /* [outputs][vocabulary] */
    struct routing routing;
};

/* One request's tokens in a batch. */
struct segment {
    struct kv_cache *cache; /* it must have room for them */
    size_t pos, count;
    size_t outputs; /* how many of the last get logits */
};

struct batch {
    const uint32_t *tokens; /* of one segment after another */
    const struct segment *segments;
    size_t n_segments;
    bool draft; /* use only each token's best expert */
};

/* The caller has set the first three members; the buffers go into `arena`. */
bool forward_allocate(struct forward *forward, struct arena *arena, struct failure *failure);
bool forward_run(struct forward *forward, const struct batch *batch, struct failure *failure);

/* The likeliest token after one of the last batch's outputs. */
uint32_t forward_best(const struct forward *forward, size_t output);

#endif
