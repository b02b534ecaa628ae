#include "loader/llama/arrivals.h"

#include "format/units.h"

#define MOST 1024
#define STALE_NS WT_SECOND

struct arrival {
    uint64_t handle, time_ns, received_ns;
    uint32_t tokens;
};

static void add(GArray **list, struct arrival arrival)
{
    if (wt_count(*list) == MOST)
        g_array_remove_range(*list, 0, MOST / 2);
    WT_ADD(list, struct arrival) = arrival;
}

void wt_note_answered(struct wt_arrivals *arrivals, uint64_t handle)
{
    for (guint i = (guint)wt_count(arrivals->received); i--;)
        if (WT_AT(arrivals->received, struct arrival, i).handle == handle)
            g_array_remove_index(arrivals->received, i);
}

void wt_note_received(struct wt_arrivals *arrivals, uint64_t handle, uint64_t time_ns)
{
    add(&arrivals->received, (struct arrival){.handle = handle, .time_ns = time_ns});
}

void wt_note_arrival(struct wt_arrivals *arrivals, uint32_t tokens, uint64_t time_ns)
{
    const struct arrival *received =
        tokens == WT_ANY_LENGTH ? WT_FIRST(arrivals->received, struct arrival) : NULL;
    add(&arrivals->waiting,
        (struct arrival){0, time_ns, received ? received->time_ns : time_ns, tokens});
    if (received)
        g_array_remove_index(arrivals->received, 0);
}

uint64_t wt_take_arrival(struct wt_arrivals *arrivals, uint32_t tokens, uint64_t start_ns,
                         bool was_idle)
{
    uint64_t found_ns = 0;
    size_t kept = 0;
    WT_EACH (const struct arrival, arrival, arrivals->waiting) {
        if (was_idle && arrival->time_ns + STALE_NS < start_ns)
            continue;
        if (!found_ns && arrival->time_ns <= start_ns &&
            (arrival->tokens == tokens || arrival->tokens == WT_ANY_LENGTH))
            found_ns = arrival->received_ns;
        else
            WT_AT(arrivals->waiting, struct arrival, kept++) = *arrival;
    }
    wt_array_truncate(arrivals->waiting, kept);
    return found_ns;
}

void wt_arrivals_free(struct wt_arrivals *arrivals)
{
    wt_array_free(&arrivals->waiting);
    wt_array_free(&arrivals->received);
}
