/* The loop has more work to do, or no CPU to do it on. */
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "plant.h"

static sem_t asked, answered;

static void hitch(void)
{
    if (is_due())
        suspect(burn, options.size_ms);
}

static void freeze(void)
{
    static bool has_frozen;
    if (!has_frozen && elapsed_ms() > 400 * options.seconds) {
        has_frozen = true;
        suspect(burn, options.size_ms);
    }
}

static void step_up(void)
{
    if (elapsed_ms() > options.every_ms + 300 * options.seconds)
        suspect(burn, options.size_ms);
}

static void drift(void)
{
    suspect(burn, options.size_ms * elapsed_ms() / (1e3 * options.seconds));
}

static void alternate(void)
{
    static int spans;
    if (spans++ % 2)
        suspect(burn, options.size_ms);
}

static void hog(void)
{
    innocent_work(100);
}

static void start_neighbour(void)
{
    pin_to(0);
    start_process(options.name, hog);
}

static void hog_in_bursts(void)
{
    sleep_ms(options.every_ms - options.size_ms);
    must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1}), "SCHED_FIFO");
    innocent_work(options.size_ms);
}

static void start_real_time(void)
{
    pin_to(0);
    start_process(options.name, hog_in_bursts);
}

static void hog_half(void)
{
    innocent_work(options.work_ms);
    sleep_ms(options.work_ms);
}

static void be_nice(void)
{
    pin_to(0);
    start_process(options.name, hog_half);
    setpriority(PRIO_PROCESS, 0, 10 + options.depth % 10);
}

static void be_idle(void)
{
    pin_to(0);
    start_process(options.name, hog_half);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
}

static void help(void)
{
    sem_wait(&asked);
    ordinary_work(options.work_ms);
    sem_post(&answered);
}

static void crowd_one_cpu(void)
{
    pin_to(1);
    start_thread(options.name, help);
}

static void share_work(void)
{
    sem_post(&asked);
    ordinary_work(options.work_ms);
    sem_wait(&answered);
}

static void stop_parent(void)
{
    sleep_ms(options.every_ms - options.size_ms);
    kill(getppid(), SIGSTOP);
    sleep_ms(options.size_ms);
    kill(getppid(), SIGCONT);
}

static void start_stopper(void)
{
    start_process(options.name, stop_parent);
}

const struct plant cpu_plants[] = {
    {"hitch", NULL, hitch},
    {"freeze", NULL, freeze},
    {"step", NULL, step_up},
    {"drift", NULL, drift},
    {"uneven", NULL, alternate},
    {"neighbour", start_neighbour, NULL},
    {"real_time", start_real_time, NULL},
    {"nice", be_nice, NULL},
    {"idle_policy", be_idle, NULL},
    {"affinity", crowd_one_cpu, share_work},
    {"stop", start_stopper, NULL},
    {"quota", NULL, NULL}, /* whoever starts it sets that */
    {0},
};
