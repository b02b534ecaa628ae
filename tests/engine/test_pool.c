#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "engine/pool.h"

enum {
    THREADS = 4,
    MOST_JOBS = 40,
    PATIENCE_S = 120
};

static struct wtrace_loop trace;
static struct pool pool;

static int open_pool(void **state)
{
    (void)state;
    alarm(PATIENCE_S);
    return !pool_open(&pool, THREADS, &trace, &(struct fault){0});
}

static int close_pool(void **state)
{
    (void)state;
    pool_close(&pool);
    return 0;
}

static void mark(void *runs, size_t index)
{
    ((int *)runs)[index]++;
}

static void every_job_runs_once(void **state)
{
    (void)state;
    for (size_t batch = 0; batch < 4000; batch++) {
        int runs[MOST_JOBS] = {0};
        pool_run(&pool, mark, runs, batch % MOST_JOBS);
        for (size_t i = 0; i < MOST_JOBS; i++)
            assert_int_equal(runs[i], i < batch % MOST_JOBS);
    }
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

static void jobs_run_on_all_the_threads_at_once(void **state)
{
    (void)state;
    struct meeting meeting = {0};
    pthread_barrier_init(&meeting.barrier, NULL, THREADS);
    pool_run(&pool, meet, &meeting, THREADS);
    int on_caller = 0, on_workers = 0;
    for (size_t i = 0; i < THREADS; i++) {
        on_caller += meeting.threads[i] == gettid();
        on_workers += meeting.threads[i] && meeting.threads[i] != gettid();
    }
    assert_int_equal(on_caller, 1);
    assert_int_equal(on_workers, THREADS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_job_runs_once),
                                       cmocka_unit_test(jobs_run_on_all_the_threads_at_once)};
    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
