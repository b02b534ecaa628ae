/* What the benchmark traces. A line of input is "JOB COUNT RATE"; the answer is the nanoseconds
 * that one of them took. With a RATE above 0 it does so many a second. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "tests/bench/lttng_events.h"
#include "usdt/probe.h"

#define FRAME_EVENTS 10000
#define FAULTED_PAGES 256
#define EVICTION_BYTES (96 << 20) /* three times a large last-level cache */
#define BARRIER() __asm__ volatile("" ::: "memory")

WT_SEMAPHORE(bare);

static struct wtrace_loop loop;
static struct wtrace_renderer renderer;
static uint64_t untimed_ns;

static void no_probes(uint64_t n)
{
    for (uint64_t i = 0; i < FRAME_EVENTS; i++)
        __asm__ volatile("" : : "r"(i + n) : "memory");
}

static void draw(uint64_t events, uint64_t n)
{
    for (uint64_t i = 0; i < events; i++) {
        wtrace_event(&renderer, WTRACE_PIPELINE_PROBE, i & 1, i * 0x9e3779b97f4a7c15, ~i, n, 1, 1,
                     0, 2);
        wtrace_draw(&renderer);
        BARRIER();
    }
}

static void frame(uint64_t n)
{
    draw(FRAME_EVENTS, n);
    wtrace_frame_end(&renderer);
}

static void lttng_frame(uint64_t n)
{
    for (uint64_t i = 0; i < FRAME_EVENTS; i++) {
        const uint64_t row[11] = {6, n, i, i & 1, i * 0x9e3779b97f4a7c15, ~i, n, 1, 1, 0, 2};
        lttng_ust_tracepoint(bench, event, row);
    }
}

/* Only the flip is timed. */
static void full_frame(uint64_t n)
{
    uint64_t start = wtrace_clock_ns();
    draw(WTRACE_RING_EVENTS, n);
    untimed_ns += wtrace_clock_ns() - start;
    wtrace_frame_end(&renderer);
}

static void window(uint64_t n)
{
    wtrace_window_begin(&loop, (int64_t)n);
    for (int phase = 0; phase < WTRACE_OTHER; phase++) {
        wtrace_phase(&loop, (enum wtrace_phase)phase);
        BARRIER();
    }
    wtrace_count(&loop, WTRACE_VRAM_HITS, n);
    wtrace_window_end(&loop, 3, 1, 0);
}

static void lttng_window(uint64_t n)
{
    uint64_t record[27] = {n};
    for (int stamp = 1; stamp <= WTRACE_OTHER + 1; stamp++)
        record[stamp] = wtrace_clock_ns();
    lttng_ust_tracepoint(bench, window, record);
}

static void bare_trap(uint64_t n)
{
    WT_FIRE(bare, n);
}

static void page_fault(uint64_t n)
{
    static _Alignas(4096) volatile char pages[FAULTED_PAGES][4096];
    if (n % FAULTED_PAGES == 0) {
        uint64_t start = wtrace_clock_ns();
        madvise((void *)pages, sizeof pages, MADV_DONTNEED);
        untimed_ns += wtrace_clock_ns() - start;
    }
    pages[n % FAULTED_PAGES][0] = 1;
}

static void *echo(void *pipes)
{
    const int *fds = pipes;
    for (char byte; read(fds[0], &byte, 1) == 1 && write(fds[3], &byte, 1) == 1;)
        continue;
    return NULL;
}

/* To another thread on the same CPU and back: two context switches. */
static void round_trip(uint64_t n)
{
    static int fds[4];
    pthread_t thread;
    if (!fds[0] && (pipe(fds) || pipe(fds + 2) || pthread_create(&thread, NULL, echo, fds)))
        abort();
    if (write(fds[1], &n, 1) != 1 || read(fds[2], &n, 1) != 1)
        abort();
}

/* As a real verify pass does, between two windows. */
static void evict_caches(void)
{
    static volatile char *memory;
    uint64_t start = wtrace_clock_ns();
    if (!memory)
        memory = calloc(1, EVICTION_BYTES);
    for (size_t at = 0; memory && at < EVICTION_BYTES; at += 64)
        memory[at]++;
    untimed_ns += wtrace_clock_ns() - start;
}

static void wait_until(uint64_t due_ns)
{
    uint64_t start = wtrace_clock_ns();
    if (start + 100000 > due_ns) /* catch up in bursts rather than sleep for microseconds */
        return;
    struct timespec due = {(time_t)(due_ns / 1000000000), (long)(due_ns % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    untimed_ns += wtrace_clock_ns() - start;
}

static const struct job {
    const char *name;
    void (*once)(uint64_t n);
    int cold;
} jobs[] = {
    {"no_probes", no_probes, 0},
    {"frame", frame, 0},
    {"lttng_frame", lttng_frame, 0},
    {"full_frame", full_frame, 0},
    {"window", window, 0},
    {"lttng_window", lttng_window, 0},
    {"bare_trap", bare_trap, 0},
    {"page_fault", page_fault, 0},
    {"round_trip", round_trip, 0},
    {"cold_window", window, 1},
    {"cold_bare_trap", bare_trap, 1},
    {"cold_lttng_window", lttng_window, 1},
};

static double time_job(const struct job *job, uint64_t count, uint64_t rate)
{
    wtrace_request_begin(&loop, 0);
    wtrace_frame_end(&renderer);
    untimed_ns = 0;
    uint64_t start = wtrace_clock_ns();
    for (uint64_t n = 0; n < count; n++) {
        if (job->cold)
            evict_caches();
        if (rate)
            wait_until(start + n * 1000000000 / rate);
        job->once(n);
    }
    wtrace_request_end(&loop);
    return (double)(wtrace_clock_ns() - start - untimed_ns) / (double)count;
}

int main(void)
{
    char line[128];
    wtrace_loop_init(&loop);
    wtrace_renderer_init(&renderer);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    while (fgets(line, sizeof line, stdin)) {
        char *numbers = line;
        const char *name = strsep(&numbers, " ");
        uint64_t count = numbers ? strtoull(numbers, &numbers, 10) : 0;
        for (size_t i = 0; count && i < sizeof jobs / sizeof *jobs; i++)
            if (!strcmp(name, jobs[i].name))
                printf("%f\n", time_job(&jobs[i], count, strtoull(numbers, NULL, 10)));
    }
    return 0;
}
