#include <semaphore.h>

#include "renderer/workers.h"
#include "tests/support/unit.h"

/* Each job reports that it has begun, and then waits to be let go. */
static struct wtrace_renderer trace;
static struct workers pool;
static sem_t begun, let_go;
static struct job *latest;

static void run_when_let(struct job *job, void *context)
{
    (void)context;
    latest = job;
    sem_post(&begun);
    sem_wait(&let_go);
}

static struct job *next_to_begin(void)
{
    sem_wait(&begun);
    return latest;
}

static void start(unsigned threads, bool fifo)
{
    wtrace_renderer_init(&trace);
    sem_init(&begun, 0, 0);
    sem_init(&let_go, 0, 0);
    assert_true(workers_start(
        &pool, (struct workers_setup){"test", threads, fifo, run_when_let, NULL, &trace}));
}

static struct job *stop(void)
{
    for (int i = 0; i < 3; i++)
        sem_post(&let_go);
    return workers_stop(&pool);
}

/* With one job running and one queued, which runs next when a required one comes? */
static enum wtrace_job_kind kind_that_runs_second(bool fifo)
{
    struct job running = {.trace.kind = WTRACE_JOB_SPECULATIVE}, queued = running;
    struct job required = {.trace.kind = WTRACE_JOB_REQUIRED};
    start(1, fifo);
    workers_submit(&pool, &running);
    assert_ptr_equal(next_to_begin(), &running);
    workers_submit(&pool, &queued);
    workers_submit(&pool, &required);
    sem_post(&let_go);
    struct job *second = next_to_begin();
    assert_ptr_equal(stop(), &running);
    assert_false(second->beside_speculative);
    assert_int_equal(required.trace.ticket, 3);
    return second->trace.kind;
}

TEST(a_required_job_passes_the_queue_unless_it_is_fifo)
{
    assert_int_equal(kind_that_runs_second(false), WTRACE_JOB_REQUIRED);
    assert_int_equal(kind_that_runs_second(true), WTRACE_JOB_SPECULATIVE);
}

TEST(a_required_job_knows_that_a_speculative_one_ran_beside_it)
{
    struct job speculative = {.trace.kind = WTRACE_JOB_SPECULATIVE};
    struct job required = {.trace.kind = WTRACE_JOB_REQUIRED};
    start(2, false);
    workers_submit(&pool, &speculative);
    next_to_begin();
    workers_submit(&pool, &required);
    assert_true(next_to_begin()->beside_speculative);
    stop();
}

/* Rule 5. Taking the lock would deadlock, and the alarm would end the test. */
TEST(polling_an_empty_queue_takes_no_lock)
{
    struct job job = {.trace.kind = WTRACE_JOB_PIPELINE}, *collected;
    start(1, true);
    workers_submit(&pool, &job);
    sem_post(&let_go);
    while (!(collected = workers_collect(&pool)))
        sched_yield();
    assert_ptr_equal(collected, &job);

    pthread_mutex_lock(&pool.lock);
    assert_null(workers_collect(&pool));
    pthread_mutex_unlock(&pool.lock);
    assert_null(stop());
}
