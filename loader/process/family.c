#include "loader/process/family.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <time.h>
#include <unistd.h>

#include "analysis/base/array.h"
#include "loader/message.h"
#include "loader/process/proc.h"
#include "loader/process/target.h"

#define BUFFER_PAGES 32
#define MOST_GENERATIONS 256

struct member {
    unsigned news;
    unsigned ticks_to_wait, ticks_dead;
    uint64_t exec_ns;
};

struct event {
    uint64_t time_ns;
    uint32_t type;
    pid_t pid, parent;
};

static struct member *find(const struct wt_family *family, pid_t pid)
{
    return g_hash_table_lookup(family->members, GINT_TO_POINTER(pid));
}

static void add(struct wt_family *family, pid_t pid, struct member member)
{
    g_hash_table_insert(family->members, GINT_TO_POINTER(pid), g_memdup2(&member, sizeof member));
}

/* Each of these records begins with a pid, and ends with its time. */
static enum bpf_perf_event_ret take_record(void *context, int cpu, struct perf_event_header *header)
{
    (void)cpu;
    struct wt_family *family = context;
    const pid_t *ids = (const pid_t *)(header + 1);
    struct event event = {0, header->type, ids[0], ids[1]};
    memcpy(&event.time_ns, (const char *)header + header->size - sizeof event.time_ns,
           sizeof event.time_ns);
    family->missed_events |= header->type == PERF_RECORD_LOST;
    if (header->type == PERF_RECORD_MMAP ||
        (header->type == PERF_RECORD_FORK && event.pid != event.parent) ||
        (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC))
        WT_ADD(&family->events, struct event) = event;
    return LIBBPF_PERF_EVENT_CONT;
}

bool wt_descends_from(pid_t pid, pid_t ancestor)
{
    for (int generation = 0; pid > 0 && pid != ancestor && generation < MOST_GENERATIONS;
         generation++)
        pid = (pid_t)wt_proc_status(pid, "PPid:");
    return pid == ancestor;
}

static bool add_child(pid_t pid, void *family)
{
    if (pid != getpid() && !find(family, pid))
        add(family, pid, (struct member){.news = WT_NEWS_MAPPED});
    return false;
}

void wt_family_review(struct wt_family *family)
{
    GHashTable *seen = g_hash_table_new(NULL, NULL);
    while (g_hash_table_size(seen) < g_hash_table_size(family->members)) {
        GList *pids = g_hash_table_get_keys(family->members);
        for (const GList *pid = pids; pid; pid = pid->next) {
            if (!g_hash_table_add(seen, pid->data))
                continue;
            struct member *member = find(family, GPOINTER_TO_INT(pid->data));
            member->news |= WT_NEWS_MAPPED;
            member->ticks_to_wait = 0;
            wt_proc_each_child(GPOINTER_TO_INT(pid->data), add_child, family);
        }
        g_list_free(pids);
    }
    g_hash_table_unref(seen);
}

int wt_family_open(struct wt_family *family, pid_t root)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .sample_type = PERF_SAMPLE_TIME,
                                         .sample_id_all = 1,
                                         .task = 1,
                                         .mmap = 1,
                                         .comm = 1,
                                         .comm_exec = 1,
                                         .use_clockid = 1,
                                         .clockid = CLOCK_MONOTONIC,
                                         .watermark = 1,
                                         .wakeup_watermark = 1};
    *family = (struct wt_family){.root = root,
                                 .members = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    family->map_fd = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "wt_family", sizeof(int),
                                    sizeof(int), (unsigned)libbpf_num_possible_cpus(), NULL);
    if (family->map_fd >= 0)
        family->buffer = perf_buffer__new_raw(family->map_fd, BUFFER_PAGES, &attributes,
                                              take_record, family, NULL);
    if (!family->buffer)
        return wt_fail("the kernel refuses BPF or perf events to this process (%s); run the tracer "
                       "on the host, outside any user namespace or seccomp filter",
                       strerror(errno));
    add_child(root, family);
    wt_family_review(family);
    return 0;
}

void wt_family_close(struct wt_family *family)
{
    if (!family->members)
        return;
    perf_buffer__free(family->buffer);
    close(family->map_fd);
    g_hash_table_unref(family->members);
    wt_array_free(&family->events);
}

int wt_family_fd(const struct wt_family *family)
{
    return perf_buffer__epoll_fd(family->buffer);
}

static int by_time(const void *a, const void *b)
{
    return WT_ORDER(((const struct event *)a)->time_ns, ((const struct event *)b)->time_ns);
}

static void apply(struct wt_family *family, const struct event *event)
{
    struct member *member = find(family, event->pid);
    if (event->type == PERF_RECORD_FORK && find(family, event->parent)) {
        add(family, event->pid, (struct member){WT_NEWS_MAPPED | WT_NEWS_BORN, 2, 0, 0});
    } else if (event->type == PERF_RECORD_FORK) {
        g_hash_table_remove(family->members,
                            GINT_TO_POINTER(event->pid)); /* a stranger has its id now */
    } else if (member) {
        member->news |= event->type == PERF_RECORD_MMAP ? WT_NEWS_MAPPED : WT_NEWS_EXEC;
        member->exec_ns = event->type == PERF_RECORD_MMAP ? member->exec_ns : event->time_ns;
        member->ticks_to_wait = 0;
    }
}

void wt_family_poll(struct wt_family *family, bool is_tick, wt_news_visitor *visit, void *context)
{
    perf_buffer__consume(family->buffer);
    wt_array_sort(family->events, by_time);
    WT_EACH (const struct event, event, family->events)
        apply(family, event);
    wt_array_truncate(family->events, 0);
    if (family->missed_events)
        wt_family_review(family);
    family->missed_events = false;
    GHashTableIter at;
    void *key, *value;
    g_hash_table_iter_init(&at, family->members);
    while (g_hash_table_iter_next(&at, &key, &value)) {
        struct member *member = value;
        member->ticks_to_wait -= is_tick && member->ticks_to_wait;
        if (member->news & ~(unsigned)WT_NEWS_BORN && !member->ticks_to_wait) {
            visit(GPOINTER_TO_INT(key), member->news, member->exec_ns, context);
            member->news &= WT_NEWS_BORN;
        }
        /* One that has just died may have children whose events are still to come. */
        if (is_tick && !wt_live_thread(GPOINTER_TO_INT(key)) && member->ticks_dead++)
            g_hash_table_iter_remove(&at);
    }
}

bool wt_family_is_alive(const struct wt_family *family)
{
    return g_hash_table_size(family->members);
}
