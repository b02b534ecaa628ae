#include "loader/targets.h"

#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "loader/clock.h"
#include "loader/message.h"

static void detach_in_background(void *links, void *unused)
{
    (void)unused;
    wt_links_detach(links);
    g_free(links);
}

void wt_targets_init(struct wt_targets *targets, const struct wt_programs *programs,
                     const struct wt_options *options)
{
    *targets = (struct wt_targets){
        .programs = programs,
        .options = options,
        .loaded = g_hash_table_new(NULL, NULL),
        .detacher = g_thread_pool_new(detach_in_background, NULL, 4, FALSE, NULL),
        .online_cpus = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN)};
}

static int explain_load(int error)
{
    struct utsname kernel;
    uname(&kernel);
    if (wt_kernel_is_locked_down())
        return wt_fail("the kernel is locked down for confidentiality, which forbids BPF programs "
                       "like ours; boot it with lockdown=integrity");
    if (error == EPERM)
        return wt_fail("the kernel refuses our BPF programs to this process; run it with sudo");
    return wt_fail("Linux %s cannot load our BPF programs (%s); they need Linux 6.1 or later with "
                   "CONFIG_BPF_EVENTS, and -v shows the verifier's words",
                   kernel.release, strerror(error));
}

static int explain_attach(const struct wt_target *target, const struct wt_find *find, int error)
{
    if (error == EACCES || error == EPERM)
        return wt_fail("cannot attach to %d: this kernel allows uprobes only with CAP_SYS_ADMIN, "
                       "and on another user's process with CAP_SYS_PTRACE; run it with sudo",
                       target->pid);
    return wt_fail("cannot attach to %d: the probes in %s are damaged or unusable (%s); rebuild "
                   "it, or see libbpf's reason with -v",
                   target->pid, find->path, strerror(error));
}

/* A source's programs are loaded once, for all processes. */
static int attach(struct wt_targets *targets, uint32_t process, size_t binary)
{
    struct wt_traced *traced = targets->all[process];
    const struct wt_find *find = &traced->survey.finds[binary];
    struct wt_attachment attachment = {
        .links = &traced->links,
        .probes = &find->probes,
        .options = targets->options,
        .fd = find->fd,
        .pid = traced->target.pid,
        .thread = traced->target.thread,
        .born_ns = traced->is_new ? wt_targets_now(targets) - wt_age_ns(traced->target.pid) : 0,
        .unit = traced->target.unit,
        .cookie = WT_COOKIE(process, (uint32_t)binary)};
    snprintf(attachment.path, sizeof attachment.path, "/proc/self/fd/%d", find->fd);
    void *state = g_hash_table_lookup(targets->loaded, find->source);
    int error = state ? 0 : -find->source->load(&state, targets->programs, targets->outlet);
    if (error) {
        find->source->unload(state);
        return explain_load(error);
    }
    g_hash_table_insert(targets->loaded, (void *)find->source, state);
    traced->attached_to[binary] = attachment.thread;
    error = -find->source->attach(state, &attachment);
    /* As a process exits, the thread that we attach through may be gone. */
    return !error || error == ESRCH || wt_target_has_exited(&traced->target)
               ? 0
               : explain_attach(&traced->target, find, error);
}

/* An adapter is used only where nothing that outranks it gives the same kind of trace. */
static bool is_outranked(const struct wt_survey *survey, const struct wt_find *find)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->finds[i].source->rank > find->source->rank &&
            !survey->finds[i].probes.passive && survey->finds[i].probes.kinds & find->probes.kinds)
            return true;
    return false;
}

static int attach_all(struct wt_targets *targets, uint32_t process)
{
    struct wt_traced *traced = targets->all[process];
    int result = 0;
    wt_links_hold_detaches(true);
    /* A uprobe finds its process through one thread, and falls silent when that thread ends. */
    for (size_t i = 0; i < traced->handled; i++)
        if (traced->attached_to[i] && traced->attached_to[i] != traced->target.thread)
            result |= attach(targets, process, i);
    for (; traced->handled < traced->survey.count; traced->handled++)
        if (!is_outranked(&traced->survey, &traced->survey.finds[traced->handled]))
            result |= attach(targets, process, traced->handled);
    wt_links_hold_detaches(false);
    return result;
}

static void free_traced(struct wt_traced *traced)
{
    wt_survey_forget(&traced->survey);
    wt_target_close(&traced->target);
    g_free(traced);
}

static void introduce(struct wt_targets *targets, uint32_t index)
{
    const struct wt_target *target = &targets->all[index]->target;
    volatile struct wt_capture *capture = targets->programs->capture;
    /* In the initial namespace we know its id, and can watch it before any probe fires. */
    uint32_t tgid = capture->our_pid_ns_ino ? 0 : (uint32_t)target->pid;
    capture->processes[index] =
        (struct wt_process){tgid, target->own_pid, target->pid_ns_dev, target->pid_ns_ino, 0, 0, 0};
    if (tgid)
        capture->targets[wt_target_slot(tgid, capture->targets[wt_target_slot(tgid, 0)] != 0)] =
            tgid << 8 | index;
}

static bool has_find(const struct wt_survey *survey, size_t first, const struct wt_mapped *file)
{
    for (size_t i = first; i < survey->count; i++)
        if (survey->finds[i].id.ino == file->ino)
            return true;
    return false;
}

/* The file of a process that has ended, as in a container, may be out of reach. */
static bool is_known_from_others(const struct wt_targets *targets, const struct wt_mapped *file)
{
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++)
        if (targets->all[i] && has_find(&targets->all[i]->survey, 0, file))
            return true;
    return false;
}

/* Since when it has had probes that are not attached; or 0. */
static uint64_t unprobed_since_ns(const struct wt_targets *targets, const struct wt_traced *traced,
                                  const struct wt_news *news)
{
    const struct wt_survey *survey = &traced->survey;
    bool has_new_finds = traced->handled < survey->count;
    if (has_new_finds && news->fork_ns && !news->exec_ns)
        return news->fork_ns;
    WT_EACH (const struct wt_mapped, file, news->mapped)
        if (has_find(survey, 0, file) ? has_find(survey, traced->handled, file)
                                      : is_known_from_others(targets, file))
            return file->time_ns;
    return has_new_finds ? news->polled_ns : 0;
}

/* Slots are taken in turn, so that a closed loop's cookie goes on meaning its process for long. A
 * desktop has many programs that only might draw, and they leave some slots to the rest. */
static uint32_t free_slot(struct wt_targets *targets, const struct wt_survey *survey)
{
    size_t used = 0, most = WT_MAX_PROCESSES * 3 / 4;
    for (size_t i = 0; i < survey->count; i++)
        most = survey->finds[i].probes.passive ? most : WT_MAX_PROCESSES;
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++)
        used += targets->all[i] != NULL;
    while (used < most && targets->all[targets->next % WT_MAX_PROCESSES])
        targets->next++;
    return used < most ? (uint32_t)(targets->next++ % WT_MAX_PROCESSES) : WT_NOT_A_TARGET;
}

void wt_targets_use_clock_of(struct wt_targets *targets, uint64_t offset_ns)
{
    targets->programs->capture->clock_offset_ns = offset_ns;
    targets->offset_ns = offset_ns - wt_clock_offset_ns(getpid());
    targets->has_clock = true;
}

/* Takes `traced` if it can. */
static uint32_t add(struct wt_targets *targets, struct wt_traced *traced,
                    const struct wt_news *news)
{
    if (!traced->survey.count || wt_target_open(&traced->target, news->pid, true))
        return WT_NOT_A_TARGET;
    if (!targets->has_clock)
        wt_targets_use_clock_of(targets, traced->target.clock_offset_ns);
    bool has_our_clock =
        traced->target.clock_offset_ns == targets->programs->capture->clock_offset_ns;
    uint32_t index = has_our_clock ? free_slot(targets, &traced->survey) : WT_NOT_A_TARGET;
    if (index == WT_NOT_A_TARGET) {
        snprintf(targets->refusal, sizeof targets->refusal,
                 "process %d %s; attach to it with --pid", news->pid,
                 has_our_clock ? "is past the limit of " G_STRINGIFY(WT_MAX_PROCESSES) " at once"
                               : "has a clock of its own");
        return index;
    }
    traced->is_new = news->is_new;
    traced->is_a_copy = news->fork_ns && !news->exec_ns;
    traced->cpu_before_ns = wt_cpu_time_ns(news->pid);
    targets->all[index] = traced;
    introduce(targets, index);
    return index;
}

uint32_t wt_index_of_pid(const struct wt_targets *targets, pid_t pid)
{
    for (uint32_t i = 0; i < WT_MAX_PROCESSES; i++)
        if (targets->all[i] && targets->all[i]->target.pid == pid && !targets->all[i]->has_ended)
            return i;
    return WT_NOT_A_TARGET;
}

struct wt_update wt_targets_update(struct wt_targets *targets, const struct wt_news *news)
{
    struct wt_update update = {.index = wt_index_of_pid(targets, news->pid)};
    bool is_known = update.index != WT_NOT_A_TARGET;
    struct wt_traced *traced = is_known ? targets->all[update.index] : g_new0(struct wt_traced, 1);
    if (is_known)
        wt_target_refresh(&traced->target);
    else
        traced->target.pidfd = -1;
    traced->is_a_copy &= !news->exec_ns;
    wt_survey_take_news(&traced->survey, news, targets->options);
    if (*traced->survey.refusal)
        g_strlcpy(targets->refusal, traced->survey.refusal, sizeof targets->refusal);
    update.unprobed_from_ns = unprobed_since_ns(targets, traced, news);
    update.first_new = traced->handled;
    if (!is_known && (update.index = add(targets, traced, news)) == WT_NOT_A_TARGET)
        free_traced(traced);
    else
        update.failed = attach_all(targets, update.index) != 0;
    return update;
}

void wt_targets_close_loops(const struct wt_targets *targets, uint32_t process, uint64_t before_ns)
{
    volatile struct wt_loop *loops = targets->programs->capture->loops;
    for (size_t i = 0; i < WT_MAX_LOOPS && loops[i].trace_kind; i++)
        if (WT_COOKIE_PROCESS(loops[i].cookie) == process &&
            (before_ns == UINT64_MAX || loops[i].since_ns < before_ns + targets->offset_ns))
            loops[i].state = WTRACE_LOOP_CLOSED;
}

void wt_targets_take(const struct wt_targets *targets, const struct wt_adapter_message *message)
{
    const struct wt_traced *traced = targets->all[WT_COOKIE_PROCESS(message->cookie)];
    const struct wt_source *source =
        wt_probes_of(targets, message->cookie)
            ? traced->survey.finds[WT_COOKIE_BINARY(message->cookie)].source
            : NULL;
    if (source && source->take)
        source->take(g_hash_table_lookup(targets->loaded, source), message);
}

void wt_targets_remove(struct wt_targets *targets, uint32_t process)
{
    GHashTableIter at;
    void *source, *state;
    g_hash_table_iter_init(&at, targets->loaded);
    while (g_hash_table_iter_next(&at, &source, &state))
        if (((const struct wt_source *)source)->forget)
            ((const struct wt_source *)source)->forget(state, process);

    volatile struct wt_capture *capture = targets->programs->capture;
    uint32_t tgid = capture->processes[process].tgid;
    for (uint32_t attempt = 0; attempt < 2; attempt++)
        if (capture->targets[wt_target_slot(tgid, attempt)] == (tgid << 8 | process))
            capture->targets[wt_target_slot(tgid, attempt)] = 0;
    capture->processes[process] = (struct wt_process){0};
    g_thread_pool_push(targets->detacher,
                       g_memdup2(&targets->all[process]->links, sizeof(struct wt_links)), NULL);
    g_clear_pointer(&targets->all[process], free_traced);
}

void wt_targets_tick(const struct wt_targets *targets, bool ending)
{
    GHashTableIter at;
    void *source, *state;
    g_hash_table_iter_init(&at, targets->loaded);
    while (g_hash_table_iter_next(&at, &source, &state))
        if (((const struct wt_source *)source)->tick)
            ((const struct wt_source *)source)->tick(state, wt_targets_now(targets), ending);
}

void wt_targets_give_links(struct wt_targets *targets, struct wt_links *links)
{
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++)
        if (targets->all[i])
            wt_links_move(links, &targets->all[i]->links);
}

static void unload(void *source, void *state, void *unused)
{
    (void)unused;
    ((const struct wt_source *)source)->unload(state);
}

void wt_targets_free(struct wt_targets *targets)
{
    g_thread_pool_free(targets->detacher, FALSE, TRUE);
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++)
        g_clear_pointer(&targets->all[i], free_traced);
    g_hash_table_foreach(targets->loaded, unload, NULL);
    g_hash_table_unref(targets->loaded);
}

uint32_t wt_target_index(const struct wt_targets *targets, uint32_t tgid)
{
    for (uint32_t attempt = 0; tgid && attempt < 2; attempt++) {
        uint32_t entry = targets->programs->capture->targets[wt_target_slot(tgid, attempt)];
        if (entry >> 8 == tgid)
            return entry % WT_MAX_PROCESSES;
    }
    return WT_NOT_A_TARGET;
}

const struct wt_probes *wt_probes_of(const struct wt_targets *targets, uint32_t cookie)
{
    const struct wt_traced *traced = targets->all[WT_COOKIE_PROCESS(cookie)];
    return traced && WT_COOKIE_BINARY(cookie) < traced->survey.count
               ? &traced->survey.finds[WT_COOKIE_BINARY(cookie)].probes
               : NULL;
}

uint64_t wt_targets_now(const struct wt_targets *targets)
{
    return wt_clock_ns(CLOCK_MONOTONIC) + targets->offset_ns;
}
