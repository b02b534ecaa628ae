#include "usdt/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/names.h"

struct wtrace_sink_ {
    const char *variable;
    char *path;
    int fd;      /* -1 after a failure */
    pid_t owner; /* a forked child must not write its parent's records again */
    size_t used;
    char buffer[1 << 16];
};

static void warn(const char *variable, const char *path)
{
    fprintf(stderr, "wtrace: %s: cannot write %s: %s; going on without it\n", variable, path,
            strerror(errno));
}

/* A closed pipe and a file-size limit raise signals that would end the program. */
static int write_without_signals(int fd, const char *bytes, size_t size)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int error = 0;
    while (size && !error) {
        ssize_t done = write(fd, bytes, size);
        if (done >= 0) {
            bytes += done;
            size -= (size_t)done;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return error ? -1 : 0;
}

void wtrace_sink_flush_(struct wtrace_sink_ *sink)
{
    int saved = errno;
    if (sink->used && sink->fd >= 0 && sink->owner == getpid() &&
        write_without_signals(sink->fd, sink->buffer, sink->used)) {
        warn(sink->variable, sink->path);
        close(sink->fd);
        sink->fd = -1;
    }
    sink->used = 0;
    errno = saved;
}

void wtrace_sink_write_(struct wtrace_sink_ *sink, const void *bytes, size_t size)
{
    if (sink->used + size > sizeof sink->buffer)
        wtrace_sink_flush_(sink);
    memcpy(sink->buffer + sink->used, bytes, size);
    sink->used += size;
}

static struct wtrace_sink_ *create(const char *variable, const char *base, unsigned nth)
{
    char *path = wt_numbered_path(base, nth);
    struct wtrace_sink_ *sink = path ? calloc(1, sizeof *sink) : NULL;
    if (sink)
        sink->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (!sink || sink->fd < 0) {
        warn(variable, path ? path : base);
        free(path);
        free(sink);
        return NULL;
    }
    sink->variable = variable;
    sink->path = path;
    sink->owner = getpid();
    return sink;
}

struct wtrace_sink_ *wtrace_sink_open_(const char *variable, atomic_uint *opened,
                                       const void *header, size_t header_size)
{
    const char *base = secure_getenv(variable);
    if (!base || !*base)
        return NULL;
    int saved = errno;
    struct wtrace_sink_ *sink = create(variable, base, atomic_fetch_add(opened, 1) + 1);
    if (sink) {
        wtrace_sink_write_(sink, header, header_size);
        wtrace_sink_flush_(sink);
    }
    errno = saved;
    return sink;
}

void wtrace_sink_close_(struct wtrace_sink_ *sink)
{
    if (!sink)
        return;
    int saved = errno;
    wtrace_sink_flush_(sink);
    if (sink->fd >= 0)
        close(sink->fd);
    free(sink->path);
    free(sink);
    errno = saved;
}
