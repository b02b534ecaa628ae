#include "analysis/path/history.h"

void wt_history_init(struct wt_history *history, GDestroyNotify release_stack,
                     GDestroyNotify free_data)
{
    *history = (struct wt_history){g_hash_table_new_full(NULL, NULL, NULL, g_free), 0,
                                   release_stack, free_data};
}

void wt_history_free(struct wt_history *history)
{
    if (!history->threads)
        return;
    wt_history_trim(history, UINT64_MAX, UINT64_MAX);
    g_hash_table_unref(history->threads);
}

struct wt_thread_history *wt_history_find(const struct wt_history *history, uint32_t tid)
{
    return g_hash_table_lookup(history->threads, GUINT_TO_POINTER(tid));
}

struct wt_thread_history *wt_history_get(struct wt_history *history, uint32_t tid, uint64_t now_ns)
{
    struct wt_thread_history *thread = wt_history_find(history, tid);
    if (!thread) {
        thread = g_new0(struct wt_thread_history, 1);
        thread->tid = tid;
        g_hash_table_insert(history->threads, GUINT_TO_POINTER(tid), thread);
    }
    thread->latest_ns = MAX(thread->latest_ns, now_ns);
    return thread;
}

void wt_history_add_stretch(struct wt_history *history, struct wt_thread_history *thread,
                            struct wt_stretch stretch)
{
    /* Stolen time is reported late, and a thread's id may be used again. */
    if (wt_count(thread->stretches)) {
        uint64_t last_ns =
            WT_AT(thread->stretches, struct wt_stretch, thread->stretches->len - 1).end_ns;
        stretch.start_ns = MAX(stretch.start_ns, last_ns);
        stretch.ready_ns = MAX(stretch.ready_ns, last_ns);
        stretch.end_ns = MAX(stretch.end_ns, last_ns);
    }
    WT_ADD(&thread->stretches, struct wt_stretch) = stretch;
    history->events++;
}

void wt_history_add_sample(struct wt_history *history, struct wt_thread_history *thread,
                           struct wt_sample sample)
{
    if (sample.is_spin)
        thread->spun_ns = sample.time_ns;
    WT_ADD(&thread->samples, struct wt_sample) = sample;
    history->events++;
}

size_t wt_first_after(const GArray *events, uint64_t time_ns)
{
    size_t low = 0, high = wt_count(events),
           size = high ? g_array_get_element_size((GArray *)events) : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint64_t *)(const void *)(events->data + middle * size) > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void drop_first(struct wt_history *history, GArray *events, size_t count,
                       size_t stack_offset)
{
    for (size_t i = 0; i < count; i++) {
        void *stack = G_STRUCT_MEMBER(void *, events->data + i * g_array_get_element_size(events),
                                      stack_offset);
        if (stack && history->release_stack)
            history->release_stack(stack);
    }
    if (count)
        g_array_remove_range(events, 0, (guint)count);
    history->events -= count;
}

void wt_history_trim(struct wt_history *history, uint64_t until_ns, uint64_t silent_ns)
{
    GHashTableIter at;
    void *value;
    g_hash_table_iter_init(&at, history->threads);
    while (g_hash_table_iter_next(&at, NULL, &value)) {
        struct wt_thread_history *thread = value;
        drop_first(history, thread->stretches, wt_first_after(thread->stretches, until_ns),
                   offsetof(struct wt_stretch, stack));
        drop_first(history, thread->samples, wt_first_after(thread->samples, until_ns),
                   offsetof(struct wt_sample, stack));
        if (thread->latest_ns > MIN(until_ns, silent_ns) || wt_count(thread->stretches) ||
            wt_count(thread->samples))
            continue;
        wt_array_free(&thread->stretches);
        wt_array_free(&thread->samples);
        if (thread->data)
            history->free_data(thread->data);
        g_hash_table_iter_remove(&at);
    }
}

static int by_tid(const void *a, const void *b)
{
    return WT_ORDER((*(struct wt_thread_history *const *)a)->tid,
                    (*(struct wt_thread_history *const *)b)->tid);
}

GPtrArray *wt_history_of_process(const struct wt_history *history, uint32_t tgid, uint64_t since_ns)
{
    GPtrArray *threads = g_ptr_array_new();
    GHashTableIter at;
    void *value;
    g_hash_table_iter_init(&at, history->threads);
    while (g_hash_table_iter_next(&at, NULL, &value)) {
        const struct wt_thread_history *thread = value;
        if (thread->tgid == tgid && thread->latest_ns >= since_ns)
            g_ptr_array_add(threads, value);
    }
    g_ptr_array_sort(threads, by_tid);
    return threads;
}
