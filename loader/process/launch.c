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
#include "loader/message.h"
#include "loader/process/caller.h"
#include "loader/process/greeting.h"
#include "loader/process/proc.h"
#include "loader/signals.h"

#define MOST_STOPS 60000 /* of one process: each slows it by some microseconds */
#define MOMENT_NS (20 * WT_MS)

struct tracee {
    unsigned stops;
    bool is_mapping_code;
};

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
        !wt_become_caller(command[0])) {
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
    if ((launch->greetings = wt_greetings_open()) < 0 || pipe2(go, O_CLOEXEC) ||
        pipe2(failure, O_CLOEXEC | O_NONBLOCK) || (launch->pid = fork()) < 0)
        return wt_fail("cannot start %s: %s", command[0], strerror(errno));
    if (!launch->pid) {
        close(go[1]);
        run_command(command, stdout_taken, go[0], failure[1]);
    }
    /* Where ptrace is forbidden the command runs free, and we attach as soon as we can. */
    ptrace(PTRACE_SEIZE, launch->pid, 0,
           PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACESYSGOOD);
    launch->tracees = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    launch->failure = failure[0];
    close(go[0]);
    close(go[1]);
    close(failure[1]);
    return 0;
}

static struct tracee *held_tracee(struct wt_launch *launch)
{
    struct tracee *tracee = g_hash_table_lookup(launch->tracees, GINT_TO_POINTER(launch->held));
    if (!tracee) {
        tracee = g_new0(struct tracee, 1);

        g_hash_table_insert(launch->tracees, GINT_TO_POINTER(launch->held), tracee);
    }
    return tracee;
}

/* Takes the next change of state, if there is one. */
static bool poll_children(struct wt_launch *launch)
{
    int status;
    pid_t pid = waitpid(-1, &status, WNOHANG | __WALL | __WNOTHREAD);
    if (pid > 0 && WIFSTOPPED(status)) {
        launch->held = pid;
        launch->held_status = status;
    } else if (pid == launch->pid) {
        launch->ended = true;
        launch->status = status;
    }
    if (pid > 0 && !WIFSTOPPED(status))
        g_hash_table_remove(launch->tracees, GINT_TO_POINTER(pid));
    return pid > 0;
}

static void resume(struct wt_launch *launch)
{
    if (!launch->held)
        return;
    int event = launch->held_status >> 16, number = WSTOPSIG(launch->held_status);
    long deliver = event || number == (SIGTRAP | 0x80) ? 0 : number;
    bool is_job_control = event == PTRACE_EVENT_STOP && number != SIGTRAP; /* not ours to manage */
    bool detach =
        is_job_control || launch->is_released || ++held_tracee(launch)->stops > MOST_STOPS;
    ptrace(detach ? PTRACE_DETACH : PTRACE_SYSCALL, launch->held, 0, deliver);
    if (detach)
        g_hash_table_remove(launch->tracees, GINT_TO_POINTER(launch->held));
    launch->held = 0;
}

static bool has_mapped_code(struct wt_launch *launch)
{
    struct __ptrace_syscall_info call;
    struct tracee *tracee = held_tracee(launch);
    if (launch->held_status >> 16 == PTRACE_EVENT_EXEC)
        return true;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, launch->held, sizeof call, &call) <= 0)
        return false;
    bool done = tracee->is_mapping_code && call.op == PTRACE_SYSCALL_INFO_EXIT;
    tracee->is_mapping_code = call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_mmap &&
                              call.entry.args[2] & PROT_EXEC;
    return done;
}

bool wt_launch_advance(struct wt_launch *launch)
{
    sigset_t child, before;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, &before);
    bool has_mapped = false, had_ended = launch->ended;
    uint64_t now = wt_clock_ns(CLOCK_MONOTONIC), until = now + MOMENT_NS;
    for (; !has_mapped && launch->ended == had_ended && now < until &&
           !(launch->has_begun && *launch->has_begun);
         now = wt_clock_ns(CLOCK_MONOTONIC)) {
        resume(launch);
        if (!poll_children(launch))
            sigtimedwait(&child, NULL, &(struct timespec){0, (long)(until - now)});
        else
            has_mapped = launch->held && has_mapped_code(launch);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return has_mapped;
}

void wt_launch_release(struct wt_launch *launch)
{
    launch->is_released = true;
    do
        resume(launch);
    while (poll_children(launch));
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
    close(launch->greetings);
    for (wt_launch_release(launch); !launch->ended; wt_launch_advance(launch)) {
        uint64_t now = wt_clock_ns(CLOCK_MONOTONIC);
        if (!give_up_ns && (terminate || wt_stop_requested())) {
            kill(launch->pid, SIGTERM);
            give_up_ns = now + 5 * WT_SECOND;
        } else if (give_up_ns && now > give_up_ns) {
            wt_inform("%s (pid %d) did not end on SIGTERM, and runs on", launch->name, launch->pid);
            break;
        }
    }
    int result = judge(launch, give_up_ns || wt_stop_requested());
    close(launch->failure);
    g_hash_table_unref(launch->tracees);
    return result;
}
