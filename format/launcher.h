/* How the SDK waits for a tracer that started its program, so that no window or frame comes before
 * the probes: it connects to a Unix socket, and goes on when the tracer closes that. */
#ifndef WT_FORMAT_LAUNCHER_H
#define WT_FORMAT_LAUNCHER_H

#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The variable that holds the socket's name, which is an abstract one. */
#define WT_LAUNCHER "WTRACE_LAUNCHER"

/* Returns the address's length. */
static inline socklen_t wt_launcher_address(struct sockaddr_un *address, const char *name)
{
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

#endif
