#include "loader/process/target.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "loader/clock.h"
#include "loader/process/proc.h"
#include "loader/say.h"

static bool has_memory(pid_t thread, void *unused)
{
    (void)unused;
    char sizes[32];
    return wt_proc_read(thread, "statm", sizes, sizeof sizes) > 0 && sizes[0] != '0';
}

pid_t wt_live_thread(pid_t pid)
{
    char threads[64];
    snprintf(threads, sizeof threads, "/proc/%d/task", pid);
    return has_memory(pid, NULL) ? pid : wt_proc_find(threads, has_memory, NULL);
}

static uint64_t clock_offset(pid_t pid)
{
    char text[256], *end;
    wt_proc_read(pid, "timens_offsets", text, sizeof text);
    const char *line = strstr(text, "monotonic");
    if (!line)
        return 0;
    uint64_t seconds = (uint64_t)strtoll(line + strlen("monotonic"), &end, 10);
    return seconds * WT_SECOND + strtoull(end, NULL, 10);
}

static int read_namespace(struct wt_target *target)
{
    char path[64];
    struct stat space;
    snprintf(path, sizeof path, "/proc/%d/ns/pid", target->thread);
    if (stat(path, &space))
        return wt_fail("cannot look into process %d: %s; run it with sudo, or add CAP_SYS_PTRACE",
                       target->pid, strerror(errno));
    target->pid_ns_dev = major(space.st_dev) << 20 | minor(space.st_dev); /* the kernel's form */
    target->pid_ns_ino = space.st_ino;
    target->own_pid = (uint32_t)wt_proc_status(target->pid, "NStgid:");
    return 0;
}

int wt_target_open(struct wt_target *target, pid_t pid)
{
    *target = (struct wt_target){.pid = (pid_t)wt_proc_status(pid, "Tgid:"), .pidfd = -1};
    if (target->pid <= 0)
        return wt_fail("no process %d; `wtrace-bpf --list` shows those that can be traced", pid);
    target->pidfd = pidfd_open(target->pid, 0);
    if (target->pidfd < 0)
        return wt_fail("cannot watch process %d: %s", pid, strerror(errno));
    target->thread = wt_live_thread(target->pid);
    if (!target->thread)
        return wt_fail("process %d has ended or is a kernel thread; pick a running program", pid);
    target->our_offset_ns = clock_offset(getpid());
    wt_target_refresh(target);
    return read_namespace(target);
}

void wt_target_close(struct wt_target *target)
{
    if (target->pidfd >= 0)
        close(target->pidfd);
    target->pidfd = -1;
}

bool wt_target_has_exited(const struct wt_target *target)
{
    return poll(&(struct pollfd){target->pidfd, POLLIN, 0}, 1, 0) > 0;
}

/* Unlike /proc/PID/maps, these take no lock that the target's own mmap calls would wait for. The
 * program is read first: across an exec, the old libraries' size with the new program could equal
 * the signature to come, and the scan would be made before that program is mapped. */
static uint64_t code_signature(pid_t thread)
{
    char path[64];
    struct stat program;
    snprintf(path, sizeof path, "/proc/%d/exe", thread);
    long libraries_kib = stat(path, &program) ? -1 : wt_proc_status(thread, "VmLib:");
    if (libraries_kib < 0)
        return 0;
    return (program.st_ino << 24 ^ (uint64_t)libraries_kib) | 1ULL << 63;
}

bool wt_target_refresh(struct wt_target *target)
{
    uint64_t signature = code_signature(target->thread);
    if (!signature) {
        pid_t other = wt_live_thread(target->pid);
        if (!other || other == target->thread)
            return false;
        target->thread = other;
        signature = code_signature(other);
    } else if (signature == target->code_signature) {
        return false;
    }
    target->code_signature = signature;
    target->clock_offset_ns = clock_offset(target->thread);
    wt_proc_comm(target->pid, target->comm, sizeof target->comm);
    wt_proc_exe(target->thread, target->exe, sizeof target->exe);
    return true;
}

uint64_t wt_target_now(const struct wt_target *target)
{
    return wt_clock_ns(CLOCK_MONOTONIC) - target->our_offset_ns + target->clock_offset_ns;
}
