#include "renderer/workers.h"

#include <stdio.h>
#include <string.h>

#include "renderer/error.h"

static void append(struct job **list, struct job *jobs)
{
    while (*list)
        list = &(*list)->next;
    *list = jobs;
}

/* Both of these run under the lock. take() gives NULL when the pool stops. */
static struct job *take(struct workers *workers)
{
    while (!workers->queued && !workers->stopping)
        pthread_cond_wait(&workers->wake, &workers->lock);
    if (workers->stopping)
        return NULL;
    struct job *job = workers->queued;
    workers->queued = job->next;
    job->next = NULL;
    job->beside_speculative = workers->speculative_running > 0;
    workers->speculative_running += job->trace.kind == WTRACE_JOB_SPECULATIVE;
    return job;
}

static void hand_back(struct workers *workers, struct job *job)
{
    workers->speculative_running -= job->trace.kind == WTRACE_JOB_SPECULATIVE;
    job->done = true;
    if (job->trace.kind == WTRACE_JOB_REQUIRED) {
        pthread_cond_signal(&workers->required_done);
    } else {
        append(&workers->finished, job);
        atomic_store_explicit(&workers->any_finished, true, memory_order_relaxed);
    }
}

/* Jobs are rare, so they are always stamped: one that is adopted in a traced frame may have run
 * before the tracer came. */
static void run(const struct workers_setup *setup, struct job *job)
{
    job->trace.start_us = wtrace_clock_us();
    wtrace_compile_begin(setup->trace, &job->trace);
    setup->run(job, setup->context);
    job->trace.finish_us = wtrace_clock_us();
    wtrace_compile_end(setup->trace, &job->trace);
}

static void *work(void *argument)
{
    struct workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    for (struct job *job; (job = take(workers));) {
        pthread_mutex_unlock(&workers->lock);
        run(&workers->setup, job);
        pthread_mutex_lock(&workers->lock);
        hand_back(workers, job);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

bool workers_start(struct workers *workers, struct workers_setup setup)
{
    *workers = (struct workers){.setup = setup,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .wake = PTHREAD_COND_INITIALIZER,
                                .required_done = PTHREAD_COND_INITIALIZER};
    for (; workers->started < setup.threads; workers->started++) {
        pthread_t *thread = &workers->threads[workers->started];
        int error = pthread_create(thread, NULL, work, workers);
        if (error)
            return FAIL("cannot start a %s thread: %s", setup.name, strerror(error));
        char name[16];
        snprintf(name, sizeof name, "%s-%u", setup.name, workers->started);
        pthread_setname_np(*thread, name);
    }
    return true;
}

struct job *workers_stop(struct workers *workers)
{
    if (!workers->started)
        return NULL;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->wake);
    pthread_mutex_unlock(&workers->lock);
    while (workers->started)
        pthread_join(workers->threads[--workers->started], NULL);
    append(&workers->finished, workers->queued);
    return workers->finished;
}

void workers_submit(struct workers *workers, struct job *job)
{
    job->trace.ticket = ++workers->tickets;
    job->trace.submitted_us = wtrace_clock_us();
    pthread_mutex_lock(&workers->lock);
    if (job->trace.kind == WTRACE_JOB_REQUIRED && !workers->setup.fifo) {
        job->next = workers->queued;
        workers->queued = job;
    } else {
        job->next = NULL;
        append(&workers->queued, job);
    }
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->wake);
}

void workers_require(struct workers *workers, struct job *job)
{
    workers_submit(workers, job);
    pthread_mutex_lock(&workers->lock);
    while (!job->done)
        pthread_cond_wait(&workers->required_done, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

struct job *workers_collect(struct workers *workers)
{
    if (!atomic_load_explicit(&workers->any_finished, memory_order_relaxed))
        return NULL;
    pthread_mutex_lock(&workers->lock);
    struct job *jobs = workers->finished;
    workers->finished = NULL;
    atomic_store_explicit(&workers->any_finished, false, memory_order_relaxed);
    pthread_mutex_unlock(&workers->lock);
    return jobs;
}
