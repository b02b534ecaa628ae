/* Preloaded into the engine. On SIGUSR2 a thread takes the lock of standard output, which the
 * decode loop needs for each token, computes for HOLD_MS, and tells how long it held the lock. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#define HOLD_MS 600

static sigset_t go;

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void *hold(void *unused)
{
    sigwaitinfo(&go, NULL);
    flockfile(stdout);
    double start = now_ms();
    while (now_ms() - start < HOLD_MS)
        continue;
    double held = now_ms() - start;
    funlockfile(stdout);
    fprintf(stderr, "held %f\n", held);
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t holder;
    sigemptyset(&go);
    sigaddset(&go, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &go, NULL);
    pthread_create(&holder, NULL, hold, NULL);
}
