#include "plant.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define NOT_A_TAIL_CALL() __asm__ volatile("")

static double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

double elapsed_ms(void)
{
    static double start_ms;
    if (start_ms == 0)
        start_ms = clock_ms(CLOCK_MONOTONIC);
    return clock_ms(CLOCK_MONOTONIC) - start_ms;
}

bool is_due(void)
{
    static _Thread_local int periods;
    int now = (int)(elapsed_ms() / options.every_ms);
    bool is_new = now > periods;
    periods = now;
    return is_new;
}

void must(bool has_worked, const char *what)
{
    if (has_worked)
        return;
    perror(what);
    _exit(1);
}

/* Everything works and sleeps through these two, as real programs share their helpers. */
__attribute__((noinline)) void burn(double ms)
{
    double until_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID) + ms;
    for (volatile unsigned sum = 1; clock_ms(CLOCK_THREAD_CPUTIME_ID) < until_ms;)
        for (unsigned i = 0; i < 20000; i++)
            sum = sum * 31 + i;
}

__attribute__((noinline)) void sleep_ms(double ms)
{
    usleep((useconds_t)(ms * 1e3));
    NOT_A_TAIL_CALL();
}

__attribute__((noinline)) void ordinary_work(double ms)
{
    burn(ms);
    NOT_A_TAIL_CALL();
}

__attribute__((noinline)) void innocent_work(double ms)
{
    burn(ms);
    __asm__ volatile("nop");
}

/* plants.py has the same list. The numbers keep the compiler from merging them. */
#define SUSPECTS(X)     \
    X(rebuild_index, 1) \
    X(flush_journal, 2) \
    X(scan_folders, 3) X(compact_heap, 4) X(resolve_host, 5) X(decode_texture, 6)
#define DEFINE_(name, number)                                                     \
    __attribute__((noinline)) static void name(void (*action)(double), double ms) \
    {                                                                             \
        action(ms);                                                               \
        __asm__ volatile("" : : "r"(number));                                     \
    }
#define LIST_(name, number) name,
SUSPECTS(DEFINE_)

__attribute__((noinline)) static void dispatch(int depth, void (*action)(double), double ms)
{
    static void (*const suspects[])(void (*)(double), double) = {SUSPECTS(LIST_)};
    if (depth)
        dispatch(depth - 1, action, ms);
    else
        suspects[options.function](action, ms);
    NOT_A_TAIL_CALL();
}

void suspect(void (*action)(double ms), double ms)
{
    dispatch(options.depth, action, ms);
}

static void *repeat(void *body)
{
    for (;;)
        ((void (*)(void))body)();
    return NULL;
}

void start_thread(const char *name, void (*body)(void))
{
    pthread_t thread;
    must(!pthread_create(&thread, NULL, repeat, (void *)body), "pthread_create");
    pthread_setname_np(thread, name);
}

pid_t start_process(const char *name, void (*body)(void))
{
    pid_t pid = fork();
    must(pid >= 0, "fork");
    if (pid)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, name);
    repeat((void *)body);
    return 0;
}

void pin_to(int cpu)
{
    static cpu_set_t given;
    if (!CPU_COUNT(&given))
        sched_getaffinity(0, sizeof given, &given);
    cpu_set_t one;
    CPU_ZERO(&one);
    for (size_t i = 0; i < CPU_SETSIZE; i++)
        if (CPU_ISSET(i, &given) && !cpu--)
            CPU_SET(i, &one);
    must(!sched_setaffinity(0, sizeof one, &one), "this needs two CPUs");
}

static atomic_int jobs_given, jobs_done;
static void (*workers_job)(void);

static void take_job(void)
{
    while (jobs_done == jobs_given)
        continue;
    workers_job();
    jobs_done++;
}

void start_spinning_worker(const char *name, void (*job)(void))
{
    workers_job = job;
    pin_to(1);
    start_thread(name, take_job);
    pin_to(0);
}

void spin_for_job(void)
{
    jobs_given++;
    while (jobs_done != jobs_given)
        continue;
}

void send_byte(int fd)
{
    must(write(fd, "", 1) == 1, "write");
}

void await_byte(int fd)
{
    if (read(fd, &(char){0}, 1) != 1)
        _exit(0);
}
