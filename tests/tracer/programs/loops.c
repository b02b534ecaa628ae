/* usage: loops two|moving
 * Two loops at once, of which only the first waits; or one loop that ends each window on another
 * thread than it began on. */
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <wtrace.h>

#define WINDOWS 40

static struct wtrace_loop loops[2];

static void work(void)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 5000000);
}

static void *run_working(void *loop)
{
    for (int i = 0; i < WINDOWS; i++) {
        wtrace_window_begin(loop, i);
        work();
        wtrace_window_end(loop, 1, 0, 0);
    }
    return NULL;
}

static void *run_one(void *loop)
{
    wtrace_window_begin(loop, 0);
    work();
    wtrace_window_end(loop, 1, 0, 0);
    return NULL;
}

static void *rest(void *unused)
{
    nanosleep(&(struct timespec){0, 5000000}, NULL);
    return unused;
}

static void run_on_a_thread(void *(*body)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, body, &loops[0]);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    wtrace_loop_init(&loops[0]);
    wtrace_loop_init(&loops[1]);
    if (argc == 2 && !strcmp(argv[1], "moving")) {
        for (int i = 0; i < WINDOWS; i++)
            run_on_a_thread(run_one);
        return 0;
    }
    pthread_t other;
    wtrace_window_begin(&loops[0], 0);
    pthread_create(&other, NULL, run_working, &loops[1]);
    for (int i = 0; i < WINDOWS; i++) {
        wtrace_window_begin(&loops[0], i);
        run_on_a_thread(rest);
        wtrace_window_end(&loops[0], 1, 0, 0);
    }
    return pthread_join(other, NULL);
}
