/* The bounded cache of pipelines, and the worker that builds them in the background. An entry is
 * never evicted while recorded commands use it, and a fallback's never at all. For the render
 * thread. */
#ifndef RENDERER_PIPELINE_CACHE_H
#define RENDERER_PIPELINE_CACHE_H

#include "renderer/bindings.h"
#include "renderer/canvas.h"

#define PIPELINE_CACHE_LEAST (COMBINER_N_SHAPES + 1)
#define PIPELINE_CACHE_MOST 256
#define PIPELINE_CACHE_JOBS 4

struct pipeline_job {
    struct job job;
    struct program program; /* its keys are 0 while the job is free */
    struct binding binding;
    struct pipeline_recipe recipe;
    struct pipeline pipeline;
    bool ok;
    bool collected, waited; /* it is back from the worker; it has found no room */
};

struct pipeline_cache {
    struct wtrace_renderer *trace;
    struct canvas *canvas;
    int capacity;
    struct slot slots[PIPELINE_CACHE_MOST];
    struct pipeline pipelines[PIPELINE_CACHE_MOST];
    uint64_t tick, busy_from;
    uint64_t epoch; /* counts the pipelines published */
    struct pipeline_job jobs[PIPELINE_CACHE_JOBS];
    struct workers workers;
    struct canvas spare; /* the worker's own */
};

bool pipeline_cache_open(struct pipeline_cache *cache, int capacity, struct canvas *canvas,
                         struct wtrace_renderer *trace);
void pipeline_cache_close(struct pipeline_cache *cache);

enum readiness pipeline_cache_probe(const struct pipeline_cache *cache, uint64_t key);

/* The entry of a pipeline, or -1. */
int pipeline_cache_find(const struct pipeline_cache *cache, uint64_t key);

/* For a draw that is being recorded: the entry is busy until pipeline_cache_finished(). */
const struct pipeline *pipeline_cache_use(struct pipeline_cache *cache, int entry);
void pipeline_cache_finished(struct pipeline_cache *cache);

/* Whether an entry is free or safe to evict; if not, it logs the shortage. After a finish there
 * always is one. */
bool pipeline_cache_has_room(struct pipeline_cache *cache, const struct program *program);

/* Builds an absent or pending pipeline on this thread. There must be room. */
bool pipeline_cache_build(struct pipeline_cache *cache, const struct program *program,
                          struct binding binding);

/* Hands an absent pipeline to the worker, unless its queue is full. Evicts nothing. */
bool pipeline_cache_submit(struct pipeline_cache *cache, const struct program *program,
                           struct binding binding);

/* Publishes each finished pipeline for which there is room. The others wait. */
bool pipeline_cache_adopt(struct pipeline_cache *cache);

#endif
