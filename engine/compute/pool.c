#include "engine/compute/pool.h"

#include <stdio.h>

#include "engine/model/file.h"

/* A sleep and a wake-up cost more than a job, so a thread looks this often before it sleeps: for
 * some tens of microseconds. Any longer wait is in a futex, where a tracer can see it. */
#define LOOKS 512

static void relax(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static uint64_t stamp(const struct pool *pool)
{
    return pool->timed ? wtrace_clock_ns() : 0;
}

static void take_jobs(struct pool *pool)
{
    const uint64_t start = stamp(pool);
    for (size_t index; (index = pool->next++) < pool->count;)
        pool->job(pool->context, index);
    pool->jobs_ns += stamp(pool) - start;
}

/* Enters the next open batch, or returns false when the pool closes. */
static bool enter(struct pool *pool, size_t *seen)
{
    for (int i = 0; i < LOOKS && pool->batches == *seen; i++)
        relax();
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing && !(pool->open && pool->batches != *seen))
        pthread_cond_wait(&pool->opened, &pool->lock);
    const bool entered = !pool->closing;
    *seen = pool->batches;
    pool->busy += entered;
    pthread_mutex_unlock(&pool->lock);
    return entered;
}

static void *work(void *argument)
{
    struct pool *pool = argument;
    for (size_t seen = 0; enter(pool, &seen);) {
        take_jobs(pool);
        pthread_mutex_lock(&pool->lock);
        if (!--pool->busy)
            pthread_cond_signal(&pool->drained);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

bool pool_open(struct pool *pool, size_t threads, struct wtrace_loop *trace,
               struct failure *failure)
{
    *pool = (struct pool){.trace = trace,
                          .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                          .opened = PTHREAD_COND_INITIALIZER,
                          .drained = PTHREAD_COND_INITIALIZER};
    for (; pool->n_workers + 1 < threads; pool->n_workers++) {
        char name[32];
        snprintf(name, sizeof name, "wt-pool-%zu", pool->n_workers + 1);
        if (!thread_start(&pool->workers[pool->n_workers], name, work, pool, failure))
            return false;
    }
    return true;
}

void pool_close(struct pool *pool)
{
    if (!pool->n_workers)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->opened);
    while (pool->n_workers)
        pthread_join(pool->workers[--pool->n_workers], NULL);
}

static void open_batch(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->open = true;
    pool->batches++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->opened);
}

/* Waits only for workers that came in: one that is slow to wake misses the batch. */
static void close_batch(struct pool *pool)
{
    const uint64_t start = stamp(pool);
    for (int i = 0; i < LOOKS && pool->busy; i++)
        relax();
    pthread_mutex_lock(&pool->lock);
    pool->open = false;
    while (pool->busy)
        pthread_cond_wait(&pool->drained, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    wtrace_count(pool->trace, WTRACE_WAIT_NS, stamp(pool) - start);
}

void pool_run(struct pool *pool, pool_job *job, void *context, size_t count)
{
    pool->job = job;
    pool->context = context;
    pool->count = count;
    pool->timed = wtrace_window_on(pool->trace);
    pool->next = 0;
    pool->jobs_ns = 0;

    const uint64_t start = stamp(pool);
    const bool shared = pool->n_workers && count > 1;
    if (shared)
        open_batch(pool);
    take_jobs(pool);
    if (shared)
        close_batch(pool);
    wtrace_count(pool->trace, WTRACE_POOL_NS, stamp(pool) - start);
    wtrace_count(pool->trace, WTRACE_JOBS_NS, pool->jobs_ns);
}

void pool_run_if_large(struct pool *pool, pool_job *job, void *context, size_t count, size_t bytes)
{
    if (bytes > CHUNK_BYTES) {
        pool_run(pool, job, context, count);
        return;
    }
    for (size_t index = 0; index < count; index++)
        job(context, index);
}
