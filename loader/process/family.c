#include "loader/process/family.h"

#include <unistd.h>

#include "analysis/base/array.h"
#include "loader/clock.h"
#include "loader/process/events.h"
#include "loader/process/proc.h"
#include "loader/process/scope.h"
#include "loader/process/target.h"

#define MOST_GENERATIONS 256
#define LIST_EVERY_NS WT_SECOND /* no event tells of a move into a cgroup */

struct member {
    struct wt_news news;
    enum wt_probed probed;
    uint64_t due_ns; /* when its news is to be told; 0 if it has none */
    bool was_dead;
};

static void free_member(void *member)
{
    wt_array_free(&((struct member *)member)->news.mapped);
    g_free(member);
}

static struct member *find(const struct wt_family *family, pid_t pid)
{
    return g_hash_table_lookup(family->members, GINT_TO_POINTER(pid));
}

static struct member *add(struct wt_family *family, pid_t pid)
{
    struct member *member = g_new(struct member, 1);
    *member = (struct member){.news.pid = pid, .due_ns = 1};
    g_hash_table_insert(family->members, GINT_TO_POINTER(pid), member);
    return member;
}

bool wt_descends_from(pid_t pid, pid_t ancestor)
{
    for (int generation = 0; pid > 0 && pid != ancestor && generation < MOST_GENERATIONS;
         generation++)
        pid = (pid_t)wt_proc_status(pid, "PPid:");
    return pid == ancestor;
}

static bool add_unknown(pid_t pid, void *family)
{
    if (pid != getpid() && !find(family, pid))
        add(family, pid);
    return false;
}

static void add_newly_listed(struct wt_family *family)
{
    GHashTable *pids = wt_list_processes(family->cgroup);
    GHashTableIter at;
    g_hash_table_iter_init(&at, pids);
    for (void *pid; g_hash_table_iter_next(&at, &pid, NULL);)
        if (!family->listed || !g_hash_table_contains(family->listed, pid))
            add_unknown(GPOINTER_TO_INT(pid), family);
    g_clear_pointer(&family->listed, g_hash_table_unref);
    family->listed = pids;
    family->listed_ns = wt_clock_ns(CLOCK_MONOTONIC);
}

bool wt_family_review_one(struct wt_family *family, pid_t pid)
{
    struct member *member = find(family, pid);
    if (member)
        member->due_ns = 1;
    return member;
}

void wt_family_review(struct wt_family *family)
{
    g_clear_pointer(&family->listed, g_hash_table_unref);
    if (!family->root)
        add_newly_listed(family);
    GHashTable *seen = g_hash_table_new(NULL, NULL);
    while (g_hash_table_size(seen) < g_hash_table_size(family->members)) {
        GList *pids = g_hash_table_get_keys(family->members);
        for (const GList *pid = pids; pid; pid = pid->next)
            if (g_hash_table_add(seen, pid->data) &&
                wt_family_review_one(family, GPOINTER_TO_INT(pid->data)) && family->root)
                wt_proc_each_child(GPOINTER_TO_INT(pid->data), add_unknown, family);
        g_list_free(pids);
    }
    g_hash_table_unref(seen);
}

int wt_family_open(struct wt_family *family)
{
    family->members = g_hash_table_new_full(NULL, NULL, NULL, free_member);
    family->polled_ns = wt_clock_ns(CLOCK_MONOTONIC);
    if (wt_events_open(family))
        return -1;
    if (family->root)
        add_unknown(family->root, family);
    wt_family_review(family);
    return 0;
}

void wt_family_close(struct wt_family *family)
{
    g_clear_pointer(&family->cgroup, g_free);
    if (!family->members)
        return;
    wt_events_close(family);
    g_clear_pointer(&family->listed, g_hash_table_unref);
    g_hash_table_unref(family->members);
}

static bool take_fork(struct wt_family *family, const struct wt_process_event *event)
{
    const struct member *parent = find(family, event->parent);
    if (!parent) { /* a stranger has that id now */
        g_hash_table_remove(family->members, GINT_TO_POINTER(event->pid));
        return false;
    }
    enum wt_probed probed = parent->probed;
    *add(family, event->pid) =
        (struct member){.news = {.pid = event->pid,
                                 .is_new = true,
                                 .inherited = probed,
                                 .fork_ns = event->is.time_ns},
                        .probed = probed,
                        .due_ns = wt_clock_ns(CLOCK_MONOTONIC) + WT_CHILD_WAIT_MS * WT_MS};
    return true;
}

/* Returns whether it was of a member. */
static bool apply(struct wt_family *family, const struct wt_process_event *event)
{
    if (event->kind == WT_EVENT_LOSS)
        family->missed_from_ns = family->polled_ns;
    if (event->kind >= WT_EVENT_LOSS || event->pid <= 0 || event->pid == getpid())
        return false;
    if (event->kind == WT_EVENT_FORK)
        return take_fork(family, event);
    struct member *member = find(family, event->pid);
    if (!member && !family->root && event->is.ino && !family->is_plain(event->pid, &event->is)) {
        member = add(family, event->pid);
        member->news.is_new = wt_age_ns(event->pid) < WT_SECOND;
    }
    if (!member)
        return false;
    member->due_ns = 1;
    if (event->kind == WT_EVENT_EXEC)
        member->news.exec_ns = event->is.time_ns;
    else if (event->is.ino)
        WT_ADD(&member->news.mapped, struct wt_mapped) = event->is;
    return true;
}

static bool must_list_cgroup(const struct wt_family *family, bool has_news, uint64_t now_ns)
{
    return family->cgroup && (has_news || now_ns - family->listed_ns >= LIST_EVERY_NS);
}

static void tell(const struct wt_family *family, struct member *member, wt_news_visitor *visit,
                 void *context)
{
    bool is_outside = family->cgroup && !(member->probed && !member->news.fork_ns) &&
                      !g_hash_table_contains(family->listed, GINT_TO_POINTER(member->news.pid));
    member->news.polled_ns = family->polled_ns;
    member->probed = is_outside ? WT_NOT_PROBED : visit(&member->news, context);
    wt_array_free(&member->news.mapped);
    member->news = (struct wt_news){.pid = member->news.pid, .is_new = member->news.is_new};
    member->due_ns = 0;
}

bool wt_family_poll(struct wt_family *family, bool is_tick, wt_news_visitor *visit, void *context)
{
    uint64_t now_ns = wt_clock_ns(CLOCK_MONOTONIC);
    bool has_news = false;
    family->missed_from_ns = 0;
    wt_events_read(family);
    WT_EACH (const struct wt_process_event, event, family->events)
        has_news |= apply(family, event);
    bool is_noise = wt_count(family->events) && !has_news;
    wt_array_truncate(family->events, 0);
    family->polled_ns = now_ns;
    if (family->missed_from_ns)
        wt_family_review(family);
    else if (must_list_cgroup(family, has_news, MAX(now_ns, family->listed_ns)))
        add_newly_listed(family);
    family->has_waiting_child = false;
    GHashTableIter at;
    g_hash_table_iter_init(&at, family->members);
    for (void *value; g_hash_table_iter_next(&at, NULL, &value);) {
        struct member *member = value;
        if (member->due_ns && member->due_ns <= now_ns)
            tell(family, member, visit, context);
        family->has_waiting_child |= member->due_ns != 0;
        /* One that has just died may have children whose events are still to come. */
        bool was_dead = member->was_dead;
        member->was_dead |= is_tick && !member->due_ns && !wt_live_thread(member->news.pid);
        if ((is_tick && was_dead) || (!family->root && !member->probed && !member->due_ns))
            g_hash_table_iter_remove(&at);
    }
    return is_noise;
}

bool wt_family_is_alive(const struct wt_family *family)
{
    return g_hash_table_size(family->members);
}
