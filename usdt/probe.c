/* What loops and renderers share: the clock, their ids and the probes of both. */
#include "usdt/probe.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "format/launcher.h"

#define LAUNCHER_PATIENCE_MS 5000

/* The kernel finds a semaphore by its file offset, in the first writable mapping that holds it.
 * lld lets two writable segments share a file page, so the section starts on a page of its own. */
#ifdef __aarch64__
WT_SEMAPHORE(loop_state) __attribute__((aligned(65536)));
#else
WT_SEMAPHORE(loop_state) __attribute__((aligned(4096)));
#endif
WT_SEMAPHORE(abi_v1);

uint64_t wtrace_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Once in each process and copy of the SDK, and only under `wtrace-bpf -- COMMAND`. */
static void wait_for_launcher(void)
{
    static _Atomic pid_t greeted;
    const char *name = secure_getenv(WT_LAUNCHER);
    if (!name || greeted == getpid())
        return;
    int error = errno, fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_un address;
    socklen_t length = wt_launcher_address(&address, name);
    if (fd >= 0 && !connect(fd, (const struct sockaddr *)&address, length))
        poll(&(struct pollfd){fd, POLLIN, 0}, 1, LAUNCHER_PATIENCE_MS);
    if (fd >= 0)
        close(fd);
    greeted = getpid();
    errno = error;
}

uint64_t wtrace_new_id_(void)
{
    wait_for_launcher();

    /* This probe's name tells a tracer the ABI from the file alone, before it attaches. */
    _Static_assert(WTRACE_ABI == 1, "rename the probe");
    STAP_PROBE(wtrace, abi_v1);

    /* The count parts this copy's loops, the address parts copies of the SDK, and the time
     * parts programs that the process runs one after another. */
    static atomic_uint count;
    uint64_t nth = atomic_fetch_add(&count, 1);
    return ((wtrace_clock_ns() << 16) + (uintptr_t)&count + nth) | 1ULL << 63;
}

void wtrace_loop_state_(uint64_t id, enum wtrace_loop_state state, uint64_t number,
                        uint64_t time_ns)
{
    WT_FIRE(loop_state, (uint64_t)state, number, time_ns, id);
}
