#include "engine/serve/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t requested, watched = -1;

static void request_stop(int signal)
{
    (void)signal;
    const int saved = errno, empty = watched < 0 ? -1 : open("/dev/null", O_RDONLY | O_CLOEXEC);
    requested = 1;
    if (empty >= 0) {
        dup2(empty, watched);
        close(empty);
    }
    errno = saved;
}

void stop_on_signals(int input)
{
    /* No SA_RESTART: the signal must also end a write to a full pipe. */
    const struct sigaction action = {.sa_handler = request_stop};
    watched = input;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

bool stop_requested(void)
{
    return requested;
}
