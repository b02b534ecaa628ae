#include "loader/drain/drain.h"

#include <errno.h>

#include "loader/drain/hang.h"
#include "loader/drain/loops.h"
#include "loader/drain/requests.h"
#include "loader/drain/sums.h"
#include "loader/drain/threads.h"
#include "loader/drain/zones.h"
#include "loader/message.h"

#define MOST_EVENTS 200000
#define KEPT_NS WT_SECOND /* beyond the open spans, for those that are still in the ring */
#define SILENT_THREAD_NS (120 * WT_SECOND)

static int take(void *context, void *data, size_t size)
{
    struct wt_drain *drain = context;
    const struct wt_message *message = data;
    switch (message->kind) {
    case WT_MESSAGE_WINDOW:
    case WT_MESSAGE_FRAME:
    case WT_MESSAGE_PROMPT:
        wt_take_span(drain, data);
        break;
    case WT_MESSAGE_COMPILE:
        wt_take_compile(drain, data);
        break;
    case WT_MESSAGE_REQUEST:
    case WT_MESSAGE_BATCH:
        wt_take_request_news(drain, message);
        break;
    case WT_MESSAGE_ZONES:
        wt_take_zones(drain, data);
        break;
    case WT_MESSAGE_ADAPTER:
        wt_targets_take(drain->targets, data);
        break;
    case WT_MESSAGE_THREAD:
        wt_take_thread_report(drain, data);
        break;
    default:
        wt_take_thread_event(drain, message);
    }
    drain->allowance -= MIN(size, drain->allowance);
    return drain->allowance ? 0 : -EAGAIN;
}

int wt_drain_open(struct wt_drain *drain)
{
    wt_stacks_init(&drain->stacks, drain->dictionary);
    wt_history_init(&drain->history, wt_stack_release, wt_free_thread_data);
    drain->sums = wt_sums_new();
    wt_prepare_loops(drain);
    drain->ring = ring_buffer__new(drain->programs->ring_fd, take, drain, NULL);
    return drain->ring
               ? 0
               : wt_fail("cannot map the ring buffer: %s; lower --ring-kib", strerror(errno));
}

void wt_drain_close(struct wt_drain *drain)
{
    if (!drain->sums)
        return;
    ring_buffer__free(drain->ring);
    wt_history_free(&drain->history);
    wt_stacks_free(&drain->stacks);
    wt_sums_free(drain->sums);
    wt_free_requests(drain);
}

bool wt_drain_ring(struct wt_drain *drain, uint64_t now_ns)
{
    wt_poll_loops(drain, now_ns);
    drain->allowance = drain->programs->capture->ring_bytes;
    return ring_buffer__consume(drain->ring) == -EAGAIN;
}

/* A span that stays open for very long loses its oldest events, which the kernel's sums still
 * cover. */
static void trim_history(struct wt_drain *drain, uint64_t now_ns)
{
    uint64_t until_ns = MIN(wt_oldest_open_ns(drain), now_ns);
    until_ns -= MIN(until_ns, KEPT_NS);
    do {
        wt_history_trim(&drain->history, until_ns, now_ns - MIN(now_ns, SILENT_THREAD_NS));
        until_ns += (now_ns - until_ns) / 2 + 1;
    } while (drain->history.events > MOST_EVENTS && until_ns < now_ns);
}

void wt_drain_tick(struct wt_drain *drain, uint64_t now_ns)
{
    wt_report_hangs(drain, now_ns);
    wt_put_sums(drain, now_ns, false);
    wt_put_requests(drain, now_ns);
    if (wt_watches_many(drain->options))
        wt_free_closed_slots(drain);
    trim_history(drain, now_ns);
    wt_stacks_trim(&drain->stacks);
    wt_dictionary_sweep(drain->dictionary);
}

void wt_drain_remainders(struct wt_drain *drain, uint32_t process, uint64_t now_ns)
{
    wt_poll_loops(drain, now_ns);
    wt_put_sums(drain, now_ns, true);
    if (process == WT_ANY_PROCESS)
        wt_put_unreported_threads(drain, now_ns);
}
