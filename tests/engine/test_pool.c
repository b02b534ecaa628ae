#include <unistd.h>

#include "engine/compute/pool.h"
#include "tests/support/unit.h"

enum {
    THREADS = 4,
    MOST_JOBS = 40
};

static struct wtrace_loop trace;
static struct pool pool;

static void open_pool(void)
{
    assert_true(pool_open(&pool, THREADS, &trace, &(struct failure){0}));
}

static void mark(void *runs, size_t index)
{
    ((int *)runs)[index]++;
}

TEST(every_job_runs_once)
{
    open_pool();
    for (size_t batch = 0; batch < 4000; batch++) {
        int runs[MOST_JOBS] = {0};
        pool_run(&pool, mark, runs, batch % MOST_JOBS);
        for (size_t i = 0; i < MOST_JOBS; i++)
            assert_int_equal(runs[i], i < batch % MOST_JOBS);
    }
    pool_close(&pool);
}

struct meeting {
    pthread_barrier_t barrier;
    pid_t threads[THREADS];
};

static void meet(void *context, size_t index)
{
    struct meeting *meeting = context;
    pthread_barrier_wait(&meeting->barrier);
    meeting->threads[index] = gettid();
}

TEST(jobs_run_on_all_the_threads_at_once)
{
    struct meeting meeting = {0};
    pthread_barrier_init(&meeting.barrier, NULL, THREADS);
    open_pool();
    pool_run(&pool, meet, &meeting, THREADS);
    pool_close(&pool);
    int on_caller = 0, on_workers = 0;
    for (size_t i = 0; i < THREADS; i++) {
        on_caller += meeting.threads[i] == gettid();
        on_workers += meeting.threads[i] && meeting.threads[i] != gettid();
    }
    assert_int_equal(on_caller, 1);
    assert_int_equal(on_workers, THREADS - 1);
}
