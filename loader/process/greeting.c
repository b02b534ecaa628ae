#include "loader/process/greeting.h"

#include <glib.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/launcher.h"

int wt_greetings_open(void)
{
    char *name = g_uuid_string_random();
    struct sockaddr_un address;
    socklen_t length = wt_launcher_address(&address, name);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && (bind(listener, (const struct sockaddr *)&address, length) ||
                          listen(listener, SOMAXCONN) || setenv(WT_LAUNCHER, name, 1))) {
        close(listener);
        listener = -1;
    }
    g_free(name);
    return listener;
}

int wt_greeting_take(int listener, pid_t *pid)
{
    struct ucred peer = {0};
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection >= 0)
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    *pid = peer.pid;
    return connection;
}

bool wt_greeter_waits(int connection)
{
    return !poll(&(struct pollfd){connection, POLLRDHUP, 0}, 1, 0);
}
