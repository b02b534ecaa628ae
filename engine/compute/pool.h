/* Runs a batch of jobs on the loop's thread and on workers named wt-pool-N, and counts the
 * window's `wait`, `pool` and `jobs`. */
#ifndef ENGINE_POOL_H
#define ENGINE_POOL_H

#include <stdatomic.h>
#include <wtrace.h>

#include "engine/base/thread.h"

#define MAX_THREADS 256

typedef void pool_job(void *context, size_t index);

struct pool {
    struct wtrace_loop *trace;
    pthread_mutex_t lock;
    pthread_cond_t opened, drained;
    pthread_t workers[MAX_THREADS];
    size_t n_workers;
    bool open, closing;
    atomic_size_t batches; /* opened so far */
    atomic_size_t busy;    /* workers inside the batch */

    pool_job *job;
    void *context;
    size_t count;
    bool timed;
    atomic_size_t next;
    atomic_uint_fast64_t jobs_ns;
};

/* `threads` includes the caller. Call pool_close() even if it fails. */
bool pool_open(struct pool *pool, size_t threads, struct wtrace_loop *trace,
               struct failure *failure);
void pool_close(struct pool *pool);

/* Returns when job(context, i) has run for every i below `count`. */
void pool_run(struct pool *pool, pool_job *job, void *context, size_t count);

/* The same for jobs that read `bytes` in all. Up to a chunk is too little to wake a worker for: it
 * runs on this thread, and is not counted as the pool's. */
void pool_run_if_large(struct pool *pool, pool_job *job, void *context, size_t count, size_t bytes);

#endif
