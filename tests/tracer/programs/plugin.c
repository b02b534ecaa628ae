/* A library for shuffle.c. It is built twice, with two names for the function that sleeps, and its
 * windows have the length of that name as their T. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <wtrace.h>

#define TEXT_(name) #name
#define TEXT(name) TEXT_(name)

__attribute__((noinline)) static void NAME(void)
{
    usleep(6000);
    __asm__ volatile("");
}

void run_windows(void);

void run_windows(void)
{
    struct wtrace_loop loop;
    wtrace_loop_init(&loop);
    for (int i = 0; i < 2; i++) {
        uint64_t start_ns = wtrace_clock_ns();
        wtrace_window_begin(&loop, (int64_t)start_ns);
        NAME();
        wtrace_window_end(&loop, sizeof TEXT(NAME) - 1, 0, 0);
        dprintf(STDOUT_FILENO, "%d %s %" PRIu64 " %" PRIu64 "\n", getpid(), TEXT(NAME), start_ns,
                wtrace_clock_ns());
    }
    wtrace_loop_close(&loop);
}
