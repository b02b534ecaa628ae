#include "loader/find.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/base/array.h"
#include "format/printable.h"
#include "loader/clock.h"
#include "loader/message.h"
#include "loader/probes/survey.h"
#include "loader/process/proc.h"
#include "loader/process/scope.h"
#include "loader/process/target.h"
#include "loader/signals.h"

#define WAIT_POLL_MS 100

struct name_search {
    const char *name;
    GArray *pids;
};

static bool match_name(pid_t pid, void *context)
{
    struct name_search *search = context;
    char comm[32], exe[PATH_MAX];
    wt_proc_comm(pid, comm, sizeof comm);
    wt_proc_exe(pid, exe, sizeof exe);
    if (pid != getpid() && (!strcmp(comm, search->name) || !strcmp(basename(exe), search->name)) &&
        wt_live_thread(pid))
        WT_ADD(&search->pids, pid_t) = pid;
    return false;
}

/* The one of them from which all the others descend, or 0. */
static pid_t root_among(const GArray *pids)
{
    pid_t root = WT_AT(pids, pid_t, 0);
    WT_EACH (const pid_t, pid, pids)
        root = wt_descends_from(root, *pid) ? *pid : root;
    WT_EACH (const pid_t, pid, pids)
        if (!wt_descends_from(*pid, root))
            return 0;
    return root;
}

static pid_t resolve(const char *pid_or_name)
{
    char *end;
    long number = strtol(pid_or_name, &end, 10);
    if (!*end && number > 0 && number <= INT_MAX)
        return (pid_t)number;
    struct name_search search = {.name = pid_or_name};
    if (*pid_or_name)
        wt_proc_find("/proc", match_name, &search);
    if (!search.pids)
        return wt_fail(
            "no process is named '%s'; `wtrace-bpf --list` shows those that can be traced",
            pid_or_name);
    pid_t root = root_among(search.pids);
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(search.pids->len, 8); i++)
        g_string_append_printf(list, i ? ", %d" : "%d", WT_AT(search.pids, pid_t, i));
    if (!root)
        root = wt_fail("%u processes are named '%s' (%s); give one's pid", search.pids->len,
                       pid_or_name, list->str);
    g_string_free(list, TRUE);
    wt_array_free(&search.pids);
    return root;
}

struct search {
    const struct wt_options *options;
    struct wt_survey survey; /* of all the members together */
    uint64_t give_up_ns;
};

static enum wt_probed look_at(const struct wt_news *news, void *context)
{
    struct search *search = context;
    wt_survey_take_news(&search->survey, news, search->options);
    return WT_NOT_PROBED;
}

static struct search begin_search(const struct wt_options *options)
{
    return (struct search){.options = options,
                           .give_up_ns = options->duration_ns
                                             ? wt_clock_ns(CLOCK_MONOTONIC) + options->duration_ns
                                             : UINT64_MAX};
}

static bool must_give_up(const struct search *search)
{
    return wt_stop_requested() || wt_clock_ns(CLOCK_MONOTONIC) > search->give_up_ns;
}

static int explain_absence(const char *name, const struct wt_options *options)
{
    char *reason = wt_explain_absence(options);
    wt_fail("cannot attach to %s: %s", name, reason);
    g_free(reason);
    return -1;
}

static int explain_no_probes(const struct wt_target *target, const struct wt_survey *survey,
                             const struct wt_options *options)
{
    if (*survey->refusal)
        return wt_fail("cannot attach to %d: %s", target->pid, survey->refusal);
    if (survey->unopened_error)
        return wt_fail("cannot attach to %d: cannot open its binaries (%s); run it with sudo, or "
                       "add CAP_CHECKPOINT_RESTORE and CAP_DAC_READ_SEARCH",
                       target->pid, strerror(survey->unopened_error));
    if (options->loop)
        return explain_absence(target->comm, options);
    if (survey->has_vulkan)
        return wt_fail("cannot attach to %d: %s uses Vulkan, but was started without the wtrace "
                       "layer; start it as `WTRACE_VULKAN=1 PROGRAM`, or as `sudo wtrace-bpf -o "
                       "run.csv -- PROGRAM`",
                       target->pid, target->exe);
    return wt_fail(
        "cannot attach to %d: no wtrace probes and no llama.cpp or OpenGL in %s or its libraries; "
        "build it with the SDK, name a function with --loop, or add --wait if a library brings "
        "them later",
        target->pid, target->exe);
}

static int await_probes(struct search *search, const struct wt_target *root,
                        struct wt_family *family)
{
    const struct wt_survey *survey = &search->survey;
    for (bool has_told = false;; has_told = true) {
        family->awaited_from_ns = has_told ? family->polled_ns : 0;
        wt_family_poll(family, has_told, look_at, search);
        if (wt_survey_has_loop(survey))
            return 0;
        if (!(search->options->wait || survey->has_launcher) || *survey->refusal)
            return explain_no_probes(root, survey, search->options);
        if (!has_told)
            wt_inform("waiting for probes in %d (%s)", root->pid, root->comm);
        if (!wt_family_is_alive(family))
            return wt_fail("process %d ended before it had any probes", root->pid);
        if (must_give_up(search))
            return wt_fail("stopped before process %d had any probes", root->pid);
        poll(&(struct pollfd){wt_family_fd(family), POLLIN, 0}, 1, WAIT_POLL_MS);
    }
}

int wt_find_running(const struct wt_options *options, struct wt_family *family)
{
    struct search search = begin_search(options);
    struct wt_target root = {.pidfd = -1};
    pid_t pid = resolve(options->process);
    int result = pid < 0 ? -1 : wt_target_open(&root, pid, false);
    if (!result && wt_survey_scan(&search.survey, root.thread, options))
        result = wt_fail("cannot read the mappings of process %d: %s; run it with sudo", pid,
                         strerror(errno));
    family->root = root.pid;
    if (!result)
        result = wt_family_open(family) ? -1 : await_probes(&search, &root, family);
    wt_survey_forget(&search.survey);
    wt_target_close(&root);
    return result;
}

static int await_launched(struct search *search, struct wt_launch *launch, struct wt_family *family)
{
    const struct wt_survey *survey = &search->survey;
    uint64_t mention_at_ns = wt_clock_ns(CLOCK_MONOTONIC) + 3 * WT_SECOND;
    while (!launch->ended || (!launch->status && wt_family_is_alive(family))) {
        wt_family_poll(family, !wt_launch_advance(launch), look_at, search);
        if (wt_survey_has_loop(survey))
            return 0;
        if (*survey->refusal)
            return wt_fail("cannot attach to %d: %s", launch->pid, survey->refusal);
        if (must_give_up(search))
            return search->options->loop
                       ? explain_absence(launch->name, search->options)
                       : wt_fail("stopped before %s had any probes", launch->name);
        if (wt_clock_ns(CLOCK_MONOTONIC) > mention_at_ns) {
            wt_inform("waiting for probes in %s", launch->name);
            mention_at_ns = UINT64_MAX;
        }
    }
    if (search->options->loop)
        return explain_absence(launch->name, search->options);
    if (launch->status)
        return -1;
    return wt_fail(
        "%s ended without loading wtrace probes, llama.cpp, OpenGL or %s; build it with the SDK",
        launch->name, survey->has_vulkan ? "our Vulkan layer (is it installed?)" : "Vulkan");
}

int wt_find_launched(const struct wt_options *options, struct wt_launch *launch,
                     struct wt_family *family)
{
    struct search search = begin_search(options);
    family->root = launch->pid;
    int result = wt_family_open(family) ? -1 : await_launched(&search, launch, family);
    wt_survey_forget(&search.survey);
    return result;
}

int wt_find_all(const struct wt_options *options, struct wt_family *family)
{
    family->is_plain = wt_is_plain_file;
    family->cgroup = options->cgroup ? wt_cgroup_folder(options->cgroup) : NULL;
    char *procs = options->cgroup ? g_build_filename(family->cgroup, "cgroup.procs", NULL) : NULL;
    int error = procs && !options->wait && access(procs, R_OK) ? errno : 0;
    g_free(procs);
    return error ? wt_fail("%s is no cgroup (%s); `systemd-cgls` shows them, and --wait waits for "
                           "one that is still to come",
                           family->cgroup, strerror(error))
                 : wt_family_open(family);
}

struct listing {
    const struct wt_options *options;
    struct wt_survey survey;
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
    struct wt_survey *survey = &listing->survey;
    pid_t thread = wt_live_thread(pid);
    if (thread && wt_survey_scan(survey, thread, listing->options))
        listing->closed++;
    for (size_t i = 0; i < survey->count; i++) {
        const struct wt_find *find = &survey->finds[i];
        if (!find->probes.how)
            continue;
        bool windows = find->probes.kinds & WT_KIND_BIT(WT_TRACE_WINDOWS);
        bool frames = find->probes.kinds & WT_KIND_BIT(WT_TRACE_ROWS);
        char how[512];
        snprintf(how, sizeof how, "%s, in %s", find->probes.how, find->path);
        show(listing, pid, !frames ? "windows" : windows ? "windows, frames" : "frames", how);
    }
    if (*survey->refusal)
        show(listing, pid, "nothing", survey->refusal);
    else if (!survey->count && survey->has_vulkan)
        show(listing, pid, "nothing", "Vulkan without the layer; restart it with WTRACE_VULKAN=1");
    wt_survey_forget(survey);
    return false;
}

int wt_list_traceable(const struct wt_options *options)
{
    struct listing listing = {.options = options};
    wt_proc_find("/proc", list_process, &listing);
    if (fflush(stdout))
        return wt_fail("cannot write the list: %s", strerror(errno));
    if (!listing.shown)
        wt_inform("no process has wtrace probes, llama.cpp or Vulkan");
    if (listing.closed)
        wt_inform("processes that could not be looked at: %u%s", listing.closed,
                  geteuid() ? "; sudo shows them" : "");
    return 0;
}
