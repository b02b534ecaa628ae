#include "loader/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile sig_atomic_t stop, excerpt;
static uintptr_t page_size;
static int arrivals = -1;

static void on_signal(int number)
{
    if (number == SIGUSR1)
        excerpt = 1;
    else if (number != SIGCHLD)
        stop = 1;
    int error = errno;
    eventfd_write(arrivals, 1);
    errno = error;
}

/* libbpf and libdw map the target's binaries, which their owner can truncate at any moment.
 * They then read zeros where the file was, which is just one more malformed file. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    void *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
    if (info->si_code != BUS_ADRERR ||
        mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) == MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void wt_signals_catch(void)
{
    struct sigaction interrupt = {.sa_handler = on_signal}, hangup;
    struct sigaction restart = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    arrivals = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGTERM, &interrupt, NULL);
    sigaction(SIGUSR1, &restart, NULL);
    sigaction(SIGCHLD, &restart, NULL);
    if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &interrupt, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}

int wt_signals_fd(void)
{
    return arrivals;
}

bool wt_stop_requested(void)
{
    return stop;
}

bool wt_take_excerpt_request(void)
{
    if (!excerpt)
        return false;
    excerpt = 0;
    return true;
}
