/* Loops that wait, or have busy company, and are fine. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "plant.h"

static int ours, theirs;
static sem_t asked, answered;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* For those with a beat, that is their size. */
static double to_next_beat_ms(void)
{
    double now_ms = elapsed_ms();
    return ((int)(now_ms / options.size_ms) + 1) * options.size_ms - now_ms;
}

static void limit(void)
{
    sleep_ms(to_next_beat_ms());
}

static void time_out(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += (long)(to_next_beat_ms() * 1e6);
    until =
        (struct timespec){until.tv_sec + until.tv_nsec / 1000000000, until.tv_nsec % 1000000000};
    sem_timedwait(&answered, &until);
}

static void start_timer(void)
{
    struct timespec beat = {0, (long)(options.size_ms * 1e6)};
    ours = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(ours, 0, &(struct itimerspec){beat, beat}, NULL);
}

static void await_timer(void)
{
    must(read(ours, &(long long){0}, 8) == 8, "read");
}

static void composite(void)
{
    await_byte(theirs);
    innocent_work(0.5);
    limit();
    send_byte(theirs);
}

static void connect_to(void (*body)(void))
{
    int ends[2];
    must(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "socketpair");
    ours = ends[0];
    theirs = ends[1];
    start_process(options.name, body);
}

static void start_compositor(void)
{
    connect_to(composite);
}

static void answer(void)
{
    await_byte(theirs);
    send_byte(theirs);
}

static void start_service(void)
{
    connect_to(answer);
}

static void round_trip(void)
{
    send_byte(ours);
    await_byte(ours);
}

static void tick(void)
{
    sem_wait(&asked);
    limit();
    sem_post(&answered);
}

static void start_ticker(void)
{
    start_thread(options.name, tick);
}

static void help(void)
{
    sem_wait(&asked);
    ordinary_work(options.work_ms);
    sem_post(&answered);
}

static void start_pool(void)
{
    start_thread(options.name, help);
}

static void ask_thread(void)
{
    sem_post(&asked);
    sem_wait(&answered);
}

static void do_job(void)
{
    ordinary_work(options.work_ms);
}

static void start_spinner(void)
{
    start_spinning_worker(options.name, do_job);
}

static void mind_own_business(void)
{
    suspect(burn, options.size_ms);
    suspect(sleep_ms, options.size_ms);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void start_bystander(void)
{
    pin_to(1);
    start_thread(options.name, mind_own_business);
    pin_to(0);
}

static void take_mutex(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void grow_batch(void)
{
    tokens = elapsed_ms() > 500 * options.seconds ? 3 : 1;
}

const struct plant healthy_plants[] = {
    {"plain", NULL, NULL},
    {"limiter", NULL, limit},
    {"timed_wait", NULL, time_out},
    {"timer", start_timer, await_timer},
    {"compositor", start_compositor, round_trip},
    {"pacing_thread", start_ticker, ask_thread},
    {"quick_service", start_service, round_trip},
    {"pool", start_pool, ask_thread},
    {"spinning_pool", start_spinner, spin_for_job},
    {"bystander", start_bystander, take_mutex},
    {"larger_batch", NULL, grow_batch},
    {0},
};
