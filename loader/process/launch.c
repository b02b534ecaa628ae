#include "loader/process/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loader/clock.h"
#include "loader/process/caller.h"
#include "loader/process/proc.h"
#include "loader/say.h"
#include "loader/signals.h"

#define HOLD_FOR_NS (5 * WT_SECOND) /* stopping at each system call slows a program */
#define MOMENT_NS (20 * WT_MS)

/* The layer's manifest is in the share folder beside our own bin folder. */
static void enable_vulkan_layer(char *own_path)
{
    const char *others = getenv("XDG_DATA_DIRS");
    char *folders;
    if (asprintf(&folders, "%s/share:%s", dirname(dirname(own_path)),
                 others && *others ? others : "/usr/local/share:/usr/share") < 0)
        return;
    setenv("XDG_DATA_DIRS", folders, 1);
    setenv("WTRACE_VULKAN", "1", 1);
    free(folders);
}

static _Noreturn void run_command(char **command, bool stdout_taken, int go, int failure)
{
    char own_path[PATH_MAX], byte;
    wt_proc_exe(getpid(), own_path, sizeof own_path);
    if (read(go, &byte, 1) == 0 && (!stdout_taken || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) &&
        !wt_become_caller()) {
        enable_vulkan_layer(own_path);
        execvp(command[0], command);
    }
    int error = errno;
    _exit(write(failure, &error, sizeof error) < 0 ? 126 : 127);
}

int wt_launch_start(struct wt_launch *launch, char **command, bool stdout_taken)
{
    int go[2], failure[2];
    *launch = (struct wt_launch){.name = command[0]};
    if (pipe2(go, O_CLOEXEC) || pipe2(failure, O_CLOEXEC | O_NONBLOCK) ||
        (launch->pid = fork()) < 0)
        return wt_fail("cannot start %s: %s", command[0], strerror(errno));
    if (!launch->pid) {
        close(go[1]);
        run_command(command, stdout_taken, go[0], failure[1]);
    }
    /* Where ptrace is forbidden the command runs free, and we attach as soon as we can. */
    launch->traced =
        !ptrace(PTRACE_SEIZE, launch->pid, 0, PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD);
    launch->hold_until_ns = wt_clock_ns(CLOCK_MONOTONIC) + HOLD_FOR_NS;
    launch->failure = failure[0];
    close(go[0]);
    close(go[1]);
    close(failure[1]);
    return 0;
}

/* Takes the next change of state, if there is one. */
static bool poll_child(struct wt_launch *launch)
{
    if (launch->ended || waitpid(launch->pid, &launch->status, WNOHANG) != launch->pid)
        return false;
    launch->held = WIFSTOPPED(launch->status);
    launch->ended = !launch->held;
    return true;
}

static void resume(struct wt_launch *launch, bool detach)
{
    int event = launch->status >> 16, number = WSTOPSIG(launch->status);
    long deliver = event || number == (SIGTRAP | 0x80) ? 0 : number;
    detach |= event == PTRACE_EVENT_STOP; /* job control is not ours to manage */
    ptrace(detach ? PTRACE_DETACH : PTRACE_SYSCALL, launch->pid, 0, deliver);
    launch->held = false;
    launch->traced = !detach;
}

static bool has_mapped_code(struct wt_launch *launch)
{
    struct __ptrace_syscall_info call;
    if (launch->status >> 16 == PTRACE_EVENT_EXEC)
        return true;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, launch->pid, sizeof call, &call) <= 0)
        return false;
    bool done = launch->mapping_code && call.op == PTRACE_SYSCALL_INFO_EXIT;
    launch->mapping_code = call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_mmap &&
                           call.entry.args[2] & PROT_EXEC;
    return done;
}

bool wt_launch_advance(struct wt_launch *launch)
{
    sigset_t child, before;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, &before);
    uint64_t now = wt_clock_ns(CLOCK_MONOTONIC), until = now + MOMENT_NS;
    for (; !launch->ended && now < until; now = wt_clock_ns(CLOCK_MONOTONIC)) {
        if (launch->held)
            resume(launch, now > launch->hold_until_ns);
        if (!poll_child(launch))
            sigtimedwait(&child, NULL, &(struct timespec){0, (long)(until - now)});
        else if (launch->held && has_mapped_code(launch))
            break;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return !launch->ended;
}

void wt_launch_release(struct wt_launch *launch)
{
    if (launch->traced && !launch->held)
        poll_child(launch);
    if (launch->held)
        resume(launch, true);
}

static int judge(const struct wt_launch *launch, bool asked_to_end)
{
    int error;
    if (read(launch->failure, &error, sizeof error) == sizeof error)
        return wt_fail("cannot run %s: %s", launch->name, strerror(error));
    if (asked_to_end || !launch->status)
        return 0;
    if (WIFSIGNALED(launch->status))
        return wt_fail("%s was ended by a signal: %s", launch->name,
                       strsignal(WTERMSIG(launch->status)));
    return wt_fail("%s exited with status %d", launch->name, WEXITSTATUS(launch->status));
}

int wt_launch_finish(struct wt_launch *launch, bool terminate)
{
    uint64_t give_up_ns = 0;
    launch->hold_until_ns = 0;
    for (poll_child(launch); !launch->ended; wt_launch_advance(launch)) {
        uint64_t now = wt_clock_ns(CLOCK_MONOTONIC);
        if (!give_up_ns && (terminate || wt_stop_requested())) {
            kill(launch->pid, SIGTERM);
            give_up_ns = now + 5 * WT_SECOND;
        } else if (give_up_ns && now > give_up_ns) {
            wt_say("%s (pid %d) did not end on SIGTERM, and runs on", launch->name, launch->pid);
            break;
        }
    }
    int result = judge(launch, give_up_ns || wt_stop_requested());
    close(launch->failure);
    return result;
}
