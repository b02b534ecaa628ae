/* The loop waits for another thread or process. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plant.h"

static int ours, theirs, poller;
static char page[1 << 16];
static sem_t asked, answered;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static void sleep_if_due(void)
{
    if (is_due())
        suspect(sleep_ms, options.size_ms);
}

static void work_if_due(void)
{
    if (is_due())
        suspect(burn, options.size_ms);
}

static void drain_pipe(void)
{
    must(read(theirs, page, sizeof page) > 0, "read");
    sleep_if_due();
}

static void open_pipe(void)
{
    int ends[2];
    must(!pipe(ends), "pipe");
    theirs = ends[0];
    ours = ends[1];
    start_process(options.name, drain_pipe);
}

static void fill_pipe(void)
{
    must(write(ours, page, sizeof page) > 0, "write");
}

static void serve(void)
{
    await_byte(theirs);
    work_if_due();
    send_byte(theirs);
}

static void open_unix(void)
{
    int ends[2];
    must(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "socketpair");
    theirs = ends[0];
    ours = ends[1];
    start_process(options.name, serve);
}

static void open_tcp(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ours = socket(AF_INET, SOCK_STREAM, 0);
    must(!bind(listener, (struct sockaddr *)&address, sizeof address) && !listen(listener, 1) &&
             !getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) &&
             !connect(ours, (struct sockaddr *)&address, sizeof address),
         "a connection");
    theirs = accept(listener, NULL, NULL);
    start_process(options.name, serve);
}

static void call_service(void)
{
    send_byte(ours);
    poll(&(struct pollfd){ours, POLLIN, 0}, 1, -1);
    await_byte(ours);
}

static void signal_event(void)
{
    sem_wait(&asked);
    sleep_if_due();
    eventfd_write(ours, 1);
}

static void open_event(void)
{
    ours = eventfd(0, 0);
    poller = epoll_create1(0);
    epoll_ctl(poller, EPOLL_CTL_ADD, ours, &(struct epoll_event){.events = EPOLLIN});
    start_thread(options.name, signal_event);
}

static void await_event(void)
{
    sem_post(&asked);
    epoll_wait(poller, &(struct epoll_event){0}, 1, -1);
    eventfd_read(ours, &(eventfd_t){0});
}

static void hold_mutex(void)
{
    sleep_ms(options.every_ms - options.size_ms);
    pthread_mutex_lock(&mutex);
    suspect(options.depth % 2 ? sleep_ms : burn, options.size_ms);
    pthread_mutex_unlock(&mutex);
}

static void start_holder(void)
{
    start_thread(options.name, hold_mutex);
}

static void start_inheriting_holder(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&mutex, &attributes);
    start_holder();
}

static void take_mutex(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void relay(void)
{
    sem_wait(&asked);
    take_mutex();
    sem_post(&answered);
}

static void keep_busy(void)
{
    innocent_work(5);
    sleep_ms(5);
}

static void start_chain(void)
{
    start_holder();
    start_thread("relay", relay);
    start_thread("bystander", keep_busy);
}

static void ask_thread(void)
{
    sem_post(&asked);
    sem_wait(&answered);
}

static void hold_table(void)
{
    sleep_ms(options.every_ms - options.size_ms);
    pthread_rwlock_wrlock(&table);
    suspect(sleep_ms, options.size_ms);
    pthread_rwlock_unlock(&table);
}

static void start_writer(void)
{
    start_thread(options.name, hold_table);
}

static void read_table(void)
{
    pthread_rwlock_rdlock(&table);
    pthread_rwlock_unlock(&table);
}

static void hold_file(void)
{
    sleep_ms(options.every_ms - options.size_ms);
    flock(theirs, LOCK_EX);
    suspect(sleep_ms, options.size_ms);
    flock(theirs, LOCK_UN);
}

static void open_lock_file(void)
{
    ours = open(options.path, O_RDWR | O_CREAT, 0600);
    theirs = open(options.path, O_RDWR);
    start_process(options.name, hold_file);
}

static void lock_file(void)
{
    flock(ours, LOCK_SH);
    flock(ours, LOCK_UN);
}

static void run_once(void)
{
    suspect(burn, options.size_ms);
    _exit(0);
}

static void await_child(void)
{
    if (is_due())
        waitpid(start_process(options.name, run_once), NULL, 0);
}

static void sleep_often(void)
{
    for (double until_ms = is_due() ? elapsed_ms() + options.size_ms : 0; elapsed_ms() < until_ms;)
        suspect(sleep_ms, 0.1 * (1 + options.depth));
}

static void do_job(void)
{
    ordinary_work(1);
    sleep_if_due();
}

static void start_spinner(void)
{
    start_spinning_worker(options.name, do_job);
}

static void start_starved_spinner(void)
{
    options.every_ms = 1e9;
    pin_to(1);
    start_process(options.name, keep_busy);
    start_process(options.name, keep_busy);
    start_process(options.name, keep_busy);
    start_spinning_worker("worker", do_job);
}

static void work_for_loop(void)
{
    sem_wait(&asked);
    ordinary_work(1);
    work_if_due();
    sem_post(&answered);
}

static void start_worker(void)
{
    start_thread(options.name, work_for_loop);
}

const struct plant wait_plants[] = {
    {"pipe", open_pipe, fill_pipe},
    {"unix_socket", open_unix, call_service},
    {"tcp", open_tcp, call_service},
    {"epoll", open_event, await_event},
    {"mutex", start_holder, take_mutex},
    {"pi_mutex", start_inheriting_holder, take_mutex},
    {"chain", start_chain, ask_thread},
    {"rwlock", start_writer, read_table},
    {"file_lock", open_lock_file, lock_file},
    {"child", NULL, await_child},
    {"short_sleeps", NULL, sleep_often},
    {"spin_for_sleeper", start_spinner, spin_for_job},
    {"spin_for_starved", start_starved_spinner, spin_for_job},
    {"worker_hitch", start_worker, ask_thread},
    {0},
};
