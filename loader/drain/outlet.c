/* What a source that works in the loader hands to the drain. */
#include "loader/drain/gaps.h"
#include "loader/drain/loops.h"

static void take_window(void *context, const struct wt_window_message *message,
                        const struct wt_share *shares, size_t count)
{
    struct wt_drain *drain = context;
    struct wt_loop_view *loop = &drain->loops[message->head.loop];
    loop->is_batched = true;
    loop->shares_window = (uint64_t)message->record.win;
    for (size_t i = 0; i < count; i++)
        WT_ADD(&loop->shares, struct wt_share) = shares[i];
    wt_take_span(drain, (const void *)message);
}

static void take_load(void *drain, uint16_t loop, struct wt_ctx_load load)
{
    struct wt_entry entry =
        wt_process_entry(WT_CTX_LOAD, WT_ANY_PROCESS, load.end_ns, &load, sizeof load);
    entry.loop = loop;
    wt_sinks_put(((struct wt_drain *)drain)->sinks, &entry);
}

static void take_start(void *context, uint32_t process, uint64_t time_ns)
{
    struct wt_drain *drain = context;
    if (time_ns > drain->gaps[process].end_ns)
        wt_cancel_gap(drain, process);
}

static void take_note(void *context, bool is_fatal, const char *sentence)
{
    struct wt_drain *drain = context;
    wt_sinks_put_note(drain->sinks, wt_targets_now(drain->targets), "%s", sentence);
    drain->is_refused |= is_fatal;
}

struct wt_outlet wt_drain_outlet(struct wt_drain *drain)
{
    return (struct wt_outlet){take_window, take_load, take_start, take_note, drain};
}
