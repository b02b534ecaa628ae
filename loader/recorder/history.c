#include "loader/recorder/history.h"

/* Its body and its trace follow it. */
struct stored {
    GList link;
    struct wt_entry entry;
};

static size_t aligned(size_t size)
{
    return (size + 7) / 8 * 8;
}

static size_t stored_size(const struct wt_entry *entry)
{
    return sizeof(struct stored) + aligned(entry->size) + entry->trace_size;
}

static void drop_oldest(struct wt_entry_history *history)
{
    struct stored *oldest = (struct stored *)g_queue_pop_head_link(&history->entries);
    history->bytes -= stored_size(&oldest->entry);
    history->dropped_until_ns = oldest->entry.time_ns;
    g_free(oldest);
}

void wt_entry_history_add(struct wt_entry_history *history, const struct wt_entry *entry)
{
    while (history->bytes && history->bytes + stored_size(entry) > history->most_bytes)
        drop_oldest(history);
    struct stored *stored = g_malloc(stored_size(entry));
    char *body = (char *)(stored + 1);
    *stored = (struct stored){{.data = &stored->entry}, *entry};
    stored->entry.body = entry->size ? memcpy(body, entry->body, entry->size) : NULL;
    stored->entry.trace = entry->trace_size
                              ? memcpy(body + aligned(entry->size), entry->trace, entry->trace_size)
                              : NULL;
    g_queue_push_tail_link(&history->entries, &stored->link);
    history->bytes += stored_size(entry);
}

void wt_entry_history_free(struct wt_entry_history *history)
{
    while (history->bytes)
        drop_oldest(history);
}
