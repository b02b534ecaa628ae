#include "loader/find.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loader/clock.h"
#include "loader/process/proc.h"
#include "loader/say.h"
#include "loader/signals.h"
#include "reader/text.h"

#define WAIT_POLL_MS 20
#define MAX_FAMILY 256 /* processes under a command that are looked at */

struct name_search {
    const char *name;
    pid_t pid;
    unsigned matches;
    char pids[128];
};

static bool match_name(pid_t pid, void *context)
{
    struct name_search *search = context;
    char comm[32], exe[PATH_MAX];
    wt_proc_comm(pid, comm, sizeof comm);
    wt_proc_exe(pid, exe, sizeof exe);
    if (pid == getpid() ||
        (strcmp(comm, search->name) != 0 && strcmp(basename(exe), search->name) != 0) ||
        !wt_live_thread(pid))
        return false;
    size_t used = strlen(search->pids);
    if (++search->matches <= 8)
        snprintf(search->pids + used, sizeof search->pids - used, "%s%d", used ? ", " : "", pid);
    search->pid = pid;
    return false;
}

static pid_t resolve(const char *pid_or_name)
{
    char *end;
    long pid = strtol(pid_or_name, &end, 10);
    if (!*end && pid > 0 && pid <= INT_MAX)
        return (pid_t)pid;
    struct name_search search = {.name = pid_or_name};
    if (*pid_or_name)
        wt_proc_find("/proc", match_name, &search);
    if (!search.matches)
        return wt_fail("no process is named '%s'; `wtrace-bpf --list` shows those that can be "
                       "traced",
                       pid_or_name);
    if (search.matches > 1)
        return wt_fail("%u processes are named '%s' (%s); give one's pid", search.matches,
                       pid_or_name, search.pids);
    return search.pid;
}

static int explain_no_probes(const struct wt_target *target, const struct wt_survey *survey)
{
    if (*survey->refusal)
        return wt_fail("cannot attach to %d: %s", target->pid, survey->refusal);
    if (survey->unopened_error)
        return wt_fail("cannot attach to %d: cannot open its binaries (%s); run it with sudo, or "
                       "add CAP_CHECKPOINT_RESTORE and CAP_DAC_READ_SEARCH",
                       target->pid, strerror(survey->unopened_error));
    if (survey->has_vulkan)
        return wt_fail("cannot attach to %d: %s uses Vulkan, but was started without the wtrace "
                       "layer; start it as `WTRACE_VULKAN=1 PROGRAM`, or as `sudo wtrace-bpf -o "
                       "run.csv -- PROGRAM`",
                       target->pid, target->exe);
    return wt_fail("cannot attach to %d: no wtrace probes and no llama.cpp in %s or its libraries; "
                   "build it with the SDK, or add --wait if a library brings them later",
                   target->pid, target->exe);
}

int wt_find_running(const char *pid_or_name, bool wait, struct wt_target *target,
                    struct wt_survey *survey)
{
    pid_t pid = resolve(pid_or_name);
    if (pid < 0 || wt_target_open(target, pid))
        return -1;
    if (wt_survey_scan(survey, target->thread))
        return wt_fail("cannot read the mappings of process %d: %s; run it with sudo", pid,
                       strerror(errno));
    if (!survey->count && wait && !*survey->refusal)
        wt_say("waiting for probes in %d (%s)", target->pid, target->comm);
    while (!survey->count) {
        if (!wait || *survey->refusal)
            return explain_no_probes(target, survey);
        if (poll(&(struct pollfd){target->pidfd, POLLIN, 0}, 1, WAIT_POLL_MS) > 0)
            return wt_fail("process %d ended before it had any probes", target->pid);
        if (wt_stop_requested())
            return wt_fail("stopped before process %d had any probes", target->pid);
        if (wt_target_refresh(target))
            wt_survey_scan(survey, target->thread);
    }
    return 0;
}

struct family {
    pid_t members[MAX_FAMILY];
    size_t count;
};

static bool add_children(pid_t thread, void *context)
{
    struct family *family = context;
    char name[64], list[2048], *at = list;
    snprintf(name, sizeof name, "task/%d/children", thread);
    wt_proc_read(thread, name, list, sizeof list);
    for (pid_t child; family->count < MAX_FAMILY && (child = (pid_t)strtol(at, &at, 10)) > 0;)
        family->members[family->count++] = child;
    return false;
}

/* The first process, from `root` down, that has probes or was refused; 0 if none. */
static pid_t search_family(pid_t root, struct wt_survey *survey)
{
    struct family family = {{root}, 1};
    for (size_t i = 0; i < family.count; i++) {
        char threads[64];
        wt_survey_scan(survey, wt_live_thread(family.members[i]));
        if (survey->count || *survey->refusal)
            return family.members[i];
        snprintf(threads, sizeof threads, "/proc/%d/task", family.members[i]);
        wt_proc_find(threads, add_children, &family);
    }
    return 0;
}

int wt_find_launched(struct wt_launch *launch, struct wt_target *target, struct wt_survey *survey)
{
    uint64_t mention_at_ns = wt_clock_ns(CLOCK_MONOTONIC) + 3 * WT_SECOND;
    while (wt_launch_advance(launch)) {
        pid_t pid = search_family(launch->pid, survey);
        if (pid && wt_target_open(target, pid))
            return -1;
        if (pid)
            return survey->count ? 0 : explain_no_probes(target, survey);
        if (wt_stop_requested())
            return wt_fail("stopped before %s had any probes", launch->name);
        if (wt_clock_ns(CLOCK_MONOTONIC) > mention_at_ns) {
            wt_say("waiting for probes in %s", launch->name);
            mention_at_ns = UINT64_MAX;
        }
    }
    if (launch->status)
        return -1;
    return wt_fail("%s ended without loading wtrace probes, llama.cpp or %s; build it with the SDK",
                   launch->name,
                   survey->has_vulkan ? "our Vulkan layer (is it installed?)" : "Vulkan");
}

struct listing {
    struct wt_survey *survey;
    unsigned shown, closed;
};

static void show(struct listing *listing, pid_t pid, const char *gives, const char *how)
{
    char comm[32];
    wt_proc_comm(pid, comm, sizeof comm);
    if (!listing->shown++)
        printf("%8s  %-16s %-15s %s\n", "PID", "NAME", "GIVES", "HOW");
    printf("%8d  %-16s %-15s %s\n", pid, WT_PRINTABLE(comm, sizeof comm), gives,
           WT_PRINTABLE(how, SIZE_MAX));
}

static bool list_process(pid_t pid, void *context)
{
    struct listing *listing = context;
    struct wt_survey *survey = listing->survey;
    pid_t thread = wt_live_thread(pid);
    if (thread && wt_survey_scan(survey, thread))
        listing->closed++;
    for (size_t i = 0; i < survey->count; i++) {
        const struct wt_find *find = &survey->finds[i];
        bool windows = find->offer.kinds & WT_KIND_BIT(WT_TRACE_WINDOWS);
        bool frames = find->offer.kinds & WT_KIND_BIT(WT_TRACE_ROWS);
        char how[512];
        snprintf(how, sizeof how, "%s, in %s", find->offer.how, find->path);
        show(listing, pid, !frames ? "windows" : windows ? "windows, frames" : "frames", how);
    }
    if (*survey->refusal)
        show(listing, pid, "nothing", survey->refusal);
    else if (!survey->count && survey->has_vulkan)
        show(listing, pid, "nothing", "Vulkan without the layer; restart it with WTRACE_VULKAN=1");
    wt_survey_forget(survey);
    return false;
}

int wt_list_traceable(struct wt_survey *survey)
{
    struct listing listing = {.survey = survey};
    wt_proc_find("/proc", list_process, &listing);
    if (fflush(stdout))
        return wt_fail("cannot write the list: %s", strerror(errno));
    if (!listing.shown)
        wt_say("no process has wtrace probes, llama.cpp or Vulkan");
    if (listing.closed)
        wt_say("processes that could not be looked at: %u%s", listing.closed,
               geteuid() ? "; sudo shows them" : "");
    return 0;
}
