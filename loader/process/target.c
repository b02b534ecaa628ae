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
#include "loader/message.h"
#include "loader/process/proc.h"
#include "loader/process/scope.h"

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

uint64_t wt_clock_offset_ns(pid_t pid)
{
    char text[256], *end;
    wt_proc_read(pid, "timens_offsets", text, sizeof text);
    const char *line = strstr(text, "monotonic");
    if (!line)
        return 0;
    uint64_t seconds = (uint64_t)strtoll(line + strlen("monotonic"), &end, 10);
    return seconds * WT_SECOND + strtoull(end, NULL, 10);
}

static bool read_namespace(struct wt_target *target)
{
    char path[64];
    struct stat space;
    snprintf(path, sizeof path, "/proc/%d/ns/pid", target->thread);
    if (stat(path, &space))
        return false;
    target->pid_ns_dev = major(space.st_dev) << 20 | minor(space.st_dev); /* the kernel's form */
    target->pid_ns_ino = space.st_ino;
    target->own_pid = (uint32_t)wt_proc_status(target->pid, "NStgid:");
    return true;
}

#define FAIL(...) (quiet ? -1 : wt_fail(__VA_ARGS__))

int wt_target_open(struct wt_target *target, pid_t pid, bool quiet)
{
    *target = (struct wt_target){.pid = (pid_t)wt_proc_status(pid, "Tgid:"), .pidfd = -1};
    if (target->pid <= 0)
        return FAIL("no process %d; `wtrace-bpf --list` shows those that can be traced", pid);
    target->pidfd = pidfd_open(target->pid, 0);
    if (target->pidfd < 0)
        return FAIL("cannot watch process %d: %s", pid, strerror(errno));
    wt_target_refresh(target);
    if (!target->thread)
        return FAIL("process %d has ended or is a kernel thread; pick a running program", pid);
    if (!read_namespace(target))
        return FAIL("cannot look into process %d: %s; run it with sudo, or add CAP_SYS_PTRACE",
                    target->pid, strerror(errno));
    wt_unit_of_process(target->thread, target->unit, sizeof target->unit);
    return 0;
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

bool wt_target_has_lost_thread(const struct wt_target *target)
{
    return !has_memory(target->thread, NULL) && wt_live_thread(target->pid);
}

void wt_target_refresh(struct wt_target *target)
{
    pid_t thread = target->thread && has_memory(target->thread, NULL) ? target->thread
                                                                      : wt_live_thread(target->pid);
    if (!thread)
        return;
    target->thread = thread;
    target->clock_offset_ns = wt_clock_offset_ns(thread);
    wt_proc_comm(target->pid, target->comm, sizeof target->comm);
    wt_proc_exe(thread, target->exe, sizeof target->exe);
}

/* A column of /proc/PID/stat that counts ticks, by its number in proc(5). */
static uint64_t stat_ns(pid_t pid, int column)
{
    char text[1024];
    wt_proc_read(pid, "stat", text, sizeof text);
    const char *at = strrchr(text, ')');
    for (int i = 2; at && i < column; i++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) * (WT_SECOND / (uint64_t)sysconf(_SC_CLK_TCK)) : 0;
}

uint64_t wt_age_ns(pid_t pid)
{
    uint64_t start_ns = stat_ns(pid, 22);
    return start_ns ? wt_clock_ns(CLOCK_BOOTTIME) - start_ns : 0;
}

uint64_t wt_cpu_time_ns(pid_t pid)
{
    return stat_ns(pid, 14) + stat_ns(pid, 15);
}
