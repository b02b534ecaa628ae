#include "loader/drain/sums.h"

#include <bpf/bpf.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/base/map.h"
#include "loader/drain/limits.h"
#include "loader/message.h"
#include "loader/process/mappings.h"

#define EVERY_NS (900 * WT_MS)
#define MOST_FILES 1024 /* the map fills again while it is emptied */
#define KNOWN_PATHS 64

struct rival {
    uint32_t process;
    struct wt_ctx_rival record;
};

struct known_path {
    struct wt_file_key key;
    char path[256];
};

struct wt_sums {
    uint64_t put_ns;
    struct wt_map rivals;
    struct wt_ctx_cpus cpus;                          /* the totals, as last read */
    struct wt_thread_limits limits[WT_MAX_PROCESSES]; /* as last put */
    struct known_path paths[KNOWN_PATHS];
};

struct wt_sums *wt_sums_new(void)
{
    return g_new0(struct wt_sums, 1);
}

void wt_sums_free(struct wt_sums *sums)
{
    wt_map_free(&sums->rivals);
    g_free(sums);
}

#define PUT(drain, KIND, process, record) \
    put(drain,                            \
        wt_process_entry(WT_CTX_##KIND, process, (record).time_ns, &(record), sizeof(record)))

static void put(const struct wt_drain *drain, struct wt_entry entry)
{
    wt_sinks_put(drain->sinks, &entry);
}

void wt_take_thread_report(struct wt_drain *drain, const struct wt_thread_message *message)
{
    uint32_t process = message->process % WT_MAX_PROCESSES;
    const struct wt_traced *traced = drain->targets->all[process];
    struct wt_ctx_thread thread = {
        .time_ns = message->time_ns, .tid = message->head.tid, .is_loop = message->is_loop};
    memcpy(thread.comm, message->comm, WT_COMM);
    memcpy(thread.state_ns, message->state_ns, sizeof message->state_ns);
    PUT(drain, THREAD, process, thread);
    if (!message->has_limits || !traced)
        return;
    if (memcmp(&message->limits, &drain->sums->limits[process], sizeof message->limits) != 0) {
        struct wt_ctx_limits limits = wt_cpu_limits(message, drain->targets->online_cpus);
        drain->sums->limits[process] = message->limits;
        PUT(drain, LIMITS, process, limits);
    }
    if (message->memory_limit_pages || message->oom_killed) {
        struct wt_ctx_memory memory = wt_memory_of(message, traced->target.thread);
        PUT(drain, MEMORY, process, memory);
    }
    if (message->oom_killed &&
        message->head.tid == drain->programs->capture->processes[process].tgid) {
        wt_inform("%d (%s) was killed by the kernel for lack of memory", traced->target.pid,
                  traced->target.comm);
        wt_sinks_put_incident(drain->sinks,
                              (struct wt_incident){WT_INCIDENT_OTHER, WT_NO_LOOP, (uint16_t)process,
                                                   message->time_ns, message->time_ns, ""},
                              "an OOM kill");
    }
}

static bool is_loop_thread(const struct wt_drain *drain, uint32_t tid)
{
    volatile const struct wt_loop *loops = drain->programs->capture->loops;
    for (size_t i = 0; i < WT_MAX_LOOPS && loops[i].trace_kind; i++)
        if (loops[i].tid == tid)
            return true;
    return false;
}

void wt_sum_rival(struct wt_drain *drain, const struct wt_task_facts *task,
                  const struct wt_task_facts *rival, uint64_t ns)
{
    struct rival named = {wt_target_index(drain->targets, task->tgid),
                          {.pid = rival->pid, .own = rival->tgid == task->tgid}};
    if (named.process == WT_NOT_A_TARGET)
        return;
    memcpy(named.record.comm, named.record.own ? rival->thread : rival->process, WT_COMM);
    struct rival *sum =
        WT_GET(&drain->sums->rivals, struct rival,
               wt_text_key(named.record.comm, (uint64_t)rival->tgid << 8 | named.process));
    if (!sum->record.comm[0])
        *sum = named;
    *(is_loop_thread(drain, task->tid) ? &sum->record.loop_ns : &sum->record.others_ns) += ns;
}

/* The device numbers differ on btrfs and overlayfs, so the inode and the name decide. */
static void match_mapping(const struct wt_mapping *mapping, void *context)
{
    struct known_path *known = context;
    if (mapping->ino == known->key.ino && known->path[0] != '/' &&
        g_str_has_prefix(basename(mapping->path), known->path))
        g_strlcpy(known->path, mapping->path, sizeof known->path);
}

static const char *path_of(const struct wt_drain *drain, struct wt_file_key key,
                           const struct wt_file_faults *faults, bool may_look)
{
    struct known_path *known = &drain->sums->paths[key.ino % KNOWN_PATHS];
    const struct wt_traced *traced = drain->targets->all[key.process % WT_MAX_PROCESSES];
    if (!key.ino)
        return "";
    if (known->key.ino == key.ino && known->key.dev == key.dev)
        return known->path;
    known->key = key;
    snprintf(known->path, sizeof known->path, "%.*s", (int)sizeof faults->name, faults->name);
    if (may_look && traced)
        wt_each_mapping(traced->target.thread, match_mapping, known);
    return known->path;
}

static void put_files(const struct wt_drain *drain, uint64_t now_ns)
{
    struct wt_file_key key;
    struct wt_file_faults faults;
    int fd = wt_kernel_files_fd(drain->kernel);
    for (int i = 0; i < MOST_FILES && !bpf_map_get_next_key(fd, NULL, &key) &&
                    !bpf_map_lookup_and_delete_elem(fd, &key, &faults);
         i++) {
        struct wt_ctx_fault_file file = {now_ns,          faults.major,      faults.minor,
                                         faults.fault_ns, faults.disk_bytes, "",
                                         faults.size};
        g_strlcpy(file.path, path_of(drain, key, &faults, i < KNOWN_PATHS), sizeof file.path);
        PUT(drain, FAULT_FILE, key.process, file);
    }
}

void wt_put_sums(struct wt_drain *drain, uint64_t now_ns, bool now)
{
    struct wt_sums *sums = drain->sums;
    if (!drain->kernel->bpf || (!now && now_ns - sums->put_ns < EVERY_NS))
        return;
    sums->put_ns = now_ns;
    WT_EACH_VALUE (struct rival, rival, &sums->rivals) {
        rival->record.time_ns = now_ns;
        PUT(drain, RIVAL, rival->process, rival->record);
    }
    wt_map_free(&sums->rivals);
    put_files(drain, now_ns);
    struct wt_ctx_cpus total = wt_read_cpus(),
                       added = {now_ns, total.total_ns - sums->cpus.total_ns,
                                total.idle_ns - sums->cpus.idle_ns};
    if (sums->cpus.total_ns && total.total_ns > sums->cpus.total_ns &&
        total.idle_ns >= sums->cpus.idle_ns)
        PUT(drain, CPUS, WT_ANY_PROCESS, added);
    sums->cpus = total;
}

void wt_put_unreported_threads(struct wt_drain *drain, uint64_t now_ns)
{
    int fd = drain->programs->threads_fd;
    struct wt_thread account;
    uint32_t tid;
    for (const uint32_t *after = NULL; !bpf_map_get_next_key(fd, after, &tid); after = &tid) {
        uint32_t process = bpf_map_lookup_elem(fd, &tid, &account)
                               ? WT_NOT_A_TARGET
                               : wt_target_index(drain->targets, account.tgid);
        if (process == WT_NOT_A_TARGET)
            continue;
        struct wt_ctx_thread thread = {.time_ns = now_ns, .tid = tid, .is_loop = account.is_loop};
        memcpy(thread.comm, account.comm, WT_COMM);
        for (int state = 0; state < WT_N_CAUSES; state++)
            thread.state_ns[state] =
                account.state_ns[state] - MIN(account.reported_ns[state], account.state_ns[state]);
        if (account.state < WT_N_CAUSES && account.since_ns && account.since_ns < now_ns)
            thread.state_ns[account.state] += now_ns - account.since_ns;
        PUT(drain, THREAD, process, thread);
    }
}
