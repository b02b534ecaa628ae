/* One layer's experts for a batch. Each expert is taken once, from the best tier that has it, for
 * all its tokens. A GPU works on its share while the pool reads and computes the rest. */
#ifndef ENGINE_EXPERTS_H
#define ENGINE_EXPERTS_H

#include "engine/compute/pool.h"
#include "engine/tiers/ram.h"
#include "engine/tiers/top.h"

#define MAX_ENTRIES (MAX_BATCH * MAX_USED)

struct route {
    size_t expert; /* in its layer */
    float weight;
};

struct routing {
    size_t layer, tokens, used;
    bool draft;                       /* a draft adds no heat, and counts only its reads */
    struct route routes[MAX_ENTRIES]; /* [tokens][used] */
};

/* One expert, and its rows [first, first + count) of the entries. */
struct task {
    size_t id, first, count;
    bool on_gpu;
    struct expert expert;
    uint8_t *keep[PARTS]; /* where what is fetched should stay, or NULL */
};

struct experts {
    const struct model *model;
    struct top *top;
    struct ram *ram;
    struct pool *pool;
    uint32_t *heat;
    struct task *tasks; /* the GPU's first */
    size_t n_tasks, gpu_tasks, gpu_entries;
    size_t entry_of[MAX_ENTRIES]; /* for each route */
    float *in, *out;              /* [entries][width] */
    float *hidden, *raised;       /* [entries][ffn] */
};

/* The caller has set the first five members; the buffers go into `arena`. */
bool experts_allocate(struct experts *experts, struct arena *arena, struct failure *failure);

/* sum[token] += the weighted outputs of its experts for x[token]. Both are [tokens][width]. */
bool experts_run(struct experts *experts, const struct routing *routing, const float *x, float *sum,
                 struct failure *failure);

#endif
