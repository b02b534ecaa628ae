/* A pool of named threads with one queue. Only the render thread calls these functions. A job is
 * the pool's from its submission until a call here hands it back. */
#ifndef RENDERER_WORKERS_H
#define RENDERER_WORKERS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <wtrace.h>

#define WORKERS_MOST 16

/* The first member of a larger job. The caller sets kind, stage and hash, the pool the rest. */
struct job {
    struct wtrace_compile trace;
    bool beside_speculative; /* a speculative job was running when this one began */
    bool done;
    struct job *next;
};

struct workers_setup {
    const char *name; /* the threads are NAME-0, NAME-1 and so on */
    unsigned threads;
    bool fifo; /* a required job does not pass the queued ones */
    void (*run)(struct job *job, void *context);
    void *context;
    const struct wtrace_renderer *trace;
};

struct workers {
    struct workers_setup setup;
    pthread_t threads[WORKERS_MOST];
    unsigned started;
    uint64_t tickets;
    atomic_bool any_finished; /* a hint, read without the lock */

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t wake, required_done;
    struct job *queued, *finished;
    unsigned speculative_running;
    bool stopping;
};

bool workers_start(struct workers *workers, struct workers_setup setup);

/* Waits for the running jobs, and hands back all that are left, run or not. Accepts a zeroed
 * pool, and one that failed to start. */
struct job *workers_stop(struct workers *workers);

void workers_submit(struct workers *workers, struct job *job);

/* Runs a WTRACE_JOB_REQUIRED job and waits for it. */
void workers_require(struct workers *workers, struct job *job);

/* The finished jobs, oldest first. Takes no lock when there are none (rule 5). */
struct job *workers_collect(struct workers *workers);

#endif
