#include "loader/watch/sums.h"

#include <bpf/bpf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "loader/process/mappings.h"

#define MOST_PER_DRAIN 1024 /* the maps fill again while they are emptied */

static bool has_cpu(const uint64_t *words, unsigned cpu, unsigned cpus)
{
    return cpu < cpus && cpu < 64 * WT_CPU_WORDS && words[cpu / 64] >> cpu % 64 & 1;
}

/* Writes the mask as "0-3,8", and returns how many CPUs it has. */
static uint32_t list_cpus(const uint64_t *words, char *list, size_t size)
{
    unsigned cpus = (unsigned)libbpf_num_possible_cpus(), allowed = 0;
    size_t used = 0;
    list[0] = '\0';
    for (unsigned cpu = 0; cpu < cpus; cpu++) {
        if (!has_cpu(words, cpu, cpus))
            continue;
        allowed++;
        bool follows = cpu && has_cpu(words, cpu - 1, cpus);
        if (used + 16 > size || (follows && has_cpu(words, cpu + 1, cpus)))
            continue;
        used += (size_t)sprintf(list + used, "%s%u", follows ? "-" : used ? "," : "", cpu);
    }
    return allowed;
}

static void put_limits(struct wt_sums *sums, const struct wt_thread_message *message)
{
    const struct wt_thread_message *last = &sums->limits;
    if (message->quota_ns == last->quota_ns && message->period_ns == last->period_ns &&
        !memcmp(message->cpus, last->cpus, sizeof last->cpus))
        return;
    sums->limits = *message;
    char list[256];
    uint32_t online = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    uint32_t allowed = list_cpus(message->cpus, list, sizeof list);
    struct wt_ctx_limits limits = {message->thread.time_ns, message->quota_ns / 1000,
                                   message->period_ns / 1000, allowed < online ? allowed : online,
                                   online};
    wt_put_context(sums->outlet, WT_CTX_LIMITS, limits.time_ns, &limits, sizeof limits, list);
}

static void put_thread(const struct wt_sums *sums, const struct wt_ctx_thread *thread)
{
    wt_put_context(sums->outlet, WT_CTX_THREAD, thread->time_ns, thread, sizeof *thread, NULL);
}

void wt_sums_put_thread(struct wt_sums *sums, const struct wt_thread_message *message)
{
    put_thread(sums, &message->thread);
    if (message->thread.is_loop)
        put_limits(sums, message);
}

/* Takes any one entry out of a map. */
static bool take_any(int fd, void *key, void *value)
{
    return !bpf_map_get_next_key(fd, NULL, key) && !bpf_map_lookup_and_delete_elem(fd, key, value);
}

static void drain_rivals(const struct wt_sums *sums, uint64_t now_ns)
{
    struct wt_rival_key key;
    struct wt_rival sum;
    int fd = wt_kernel_rivals_fd(sums->kernel);
    for (int i = 0; i < MOST_PER_DRAIN && take_any(fd, &key, &sum); i++) {
        struct wt_ctx_rival rival = {.time_ns = now_ns,
                                     .loop_ns = sum.loop_ns,
                                     .others_ns = sum.others_ns,
                                     .pid = key.tgid,
                                     .own = key.tgid == sums->programs->capture->tgid};
        memcpy(rival.comm, key.comm, WT_COMM);
        wt_put_context(sums->outlet, WT_CTX_RIVAL, now_ns, &rival, sizeof rival, NULL);
    }
}

/* The device numbers differ on btrfs and overlayfs, so the inode and the name decide. */
static void match_mapping(const struct wt_mapping *mapping, void *context)
{
    struct wt_known_path *known = context;
    if (mapping->ino == known->key.ino && known->path[0] != '/' &&
        !strncmp(basename(mapping->path), known->path, strlen(known->path)))
        snprintf(known->path, sizeof known->path, "%s", mapping->path);
}

static const char *path_of(struct wt_sums *sums, struct wt_file_key key,
                           const struct wt_file_faults *faults, bool may_look)
{
    struct wt_known_path *known = &sums->paths[key.ino % WT_KNOWN_PATHS];
    if (!key.ino)
        return NULL;
    if (known->key.ino == key.ino && known->key.dev == key.dev)
        return known->path;
    known->key = key;
    snprintf(known->path, sizeof known->path, "%.*s", (int)sizeof faults->name, faults->name);
    if (may_look)
        wt_each_mapping(sums->target->thread, match_mapping, known);
    return known->path;
}

static void drain_files(struct wt_sums *sums, uint64_t now_ns)
{
    struct wt_file_key key;
    struct wt_file_faults faults;
    int fd = wt_kernel_files_fd(sums->kernel);
    for (int i = 0; i < MOST_PER_DRAIN && take_any(fd, &key, &faults); i++) {
        struct wt_ctx_fault_file file = {now_ns, faults.major, faults.minor, faults.fault_ns,
                                         faults.disk_bytes};
        wt_put_context(sums->outlet, WT_CTX_FAULT_FILE, now_ns, &file, sizeof file,
                       path_of(sums, key, &faults, i < WT_KNOWN_PATHS));
    }
}

void wt_sums_drain(struct wt_sums *sums, uint64_t now_ns)
{
    if (!sums->kernel->bpf)
        return;
    drain_rivals(sums, now_ns);
    drain_files(sums, now_ns);
}

void wt_sums_put_remainders(struct wt_sums *sums, uint64_t now_ns)
{
    int fd = sums->programs->threads_fd;
    struct wt_thread account;
    uint32_t tid;
    for (const uint32_t *after = NULL; !bpf_map_get_next_key(fd, after, &tid); after = &tid) {
        if (bpf_map_lookup_elem(fd, &tid, &account))
            continue;
        struct wt_ctx_thread thread = {.time_ns = now_ns, .tid = tid, .is_loop = account.is_loop};
        memcpy(thread.comm, account.comm, WT_COMM);
        for (int state = 0; state < WT_N_STATES; state++)
            thread.state_ns[state] = account.state_ns[state] - account.reported_ns[state];
        if (account.state < WT_N_STATES && account.since_ns && account.since_ns < now_ns)
            thread.state_ns[account.state] += now_ns - account.since_ns;
        put_thread(sums, &thread);
    }
}
