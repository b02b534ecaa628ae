#include "loader/watch/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "format/rows.h"
#include "loader/clock.h"
#include "loader/say.h"

static void put(const struct wt_ring *ring, const struct wt_entry *entry)
{
    const struct wt_outlet *outlet = &ring->streams->output->outlet;
    outlet->put(outlet->receiver, entry);
}

static void take_window(const struct wt_ring *ring, const struct wt_window_message *message)
{
    struct wt_window_message copy;
    if (message->span.flags & WT_SPAN_HAS_USAGE) {
        copy = *message;
        struct wt_usage *usage = &copy.span.usage;
        usage->driver_spin_ns = (uint64_t)((double)usage->self_ns[WT_STATE_ON_CPU] *
                                           wt_samples_driver_share(ring->streams->samples));
        message = &copy;
    }
    struct wt_entry entry = {WT_ENTRY_WINDOW, message->head.stream, sizeof *message,
                             message->span.end_ns, message};
    wt_streams_end_span(ring->streams, &entry, &message->span, &message->record);
}

static void take_frame(const struct wt_ring *ring, const struct wt_frame_message *message)
{
    uint64_t rows = message->span.flags & WT_SPAN_IN_TRACE ? wt_frame_retained(message->events) : 0;
    struct wt_entry entry = {WT_ENTRY_FRAME, message->head.stream,
                             (uint32_t)(sizeof *message + rows * sizeof *message->slots),
                             message->span.end_ns, message};
    wt_streams_end_span(ring->streams, &entry, &message->span, NULL);
}

static void take_prompt(const struct wt_ring *ring, const struct wt_prompt_message *message)
{
    const struct wt_ctx_span *span = &message->span;
    bool whole = span->flags & WT_SPAN_HAS_USAGE;
    wt_streams_poll(ring->streams, span->end_ns);
    ring->streams->all[message->head.stream].ended_ns = span->end_ns;
    put(ring, &(struct wt_entry){WT_CTX_SPAN, message->head.stream,
                                 whole ? sizeof *span : offsetof(struct wt_ctx_span, usage),
                                 span->end_ns, span});
}

static void take_compile(const struct wt_ring *ring, const struct wt_compile_message *message)
{
    put(ring, &(struct wt_entry){WT_CTX_COMPILE, message->head.stream, sizeof message->compile,
                                 message->compile.finish_us * 1000, &message->compile});
}

static void take_stretch(const struct wt_ring *ring, const struct wt_off_cpu_message *message)
{
    struct wt_ctx_off_cpu stretch = message->stretch;
    stretch.stack = wt_unwind(ring->streams->samples->unwinder, &message->stack);
    wt_streams_see_stretch(ring->streams, &stretch);
    put(ring,
        &(struct wt_entry){WT_CTX_OFF_CPU, WT_NO_STREAM, sizeof stretch, stretch.end_ns, &stretch});
}

static void take_sample(const struct wt_ring *ring, const struct wt_sample_message *message)
{
    wt_samples_add(ring->streams->samples, message,
                   wt_streams_slow_since(ring->streams, message->sample.time_ns));
}

static int take(void *context, void *message, size_t size)
{
    struct wt_ring *ring = context;
    switch (((const struct wt_message *)message)->kind) {
    case WT_MESSAGE_WINDOW:
        take_window(ring, message);
        break;
    case WT_MESSAGE_FRAME:
        take_frame(ring, message);
        break;
    case WT_MESSAGE_PROMPT:
        take_prompt(ring, message);
        break;
    case WT_MESSAGE_COMPILE:
        take_compile(ring, message);
        break;
    case WT_MESSAGE_OFF_CPU:
        take_stretch(ring, message);
        break;
    case WT_MESSAGE_SAMPLE:
        take_sample(ring, message);
        break;
    case WT_MESSAGE_THREAD:
        wt_sums_put_thread(ring->sums, message);
        break;
    default:
        break;
    }
    ring->allowance -= size < ring->allowance ? size : ring->allowance;
    return ring->allowance ? 0 : -EAGAIN;
}

int wt_ring_open(struct wt_ring *ring, struct wt_streams *streams, struct wt_sums *sums)
{
    int ring_fd = sums->programs->ring_fd;
    *ring =
        (struct wt_ring){.streams = streams, .sums = sums, .epoll = epoll_create1(EPOLL_CLOEXEC)};
    ring->buffer = ring_buffer__new(ring_fd, take, ring, NULL);
    /* Edge-triggered, or any message in the ring would count as a wake-up. */
    if (ring->epoll < 0 || !ring->buffer ||
        epoll_ctl(ring->epoll, EPOLL_CTL_ADD, ring_fd,
                  &(struct epoll_event){.events = EPOLLIN | EPOLLET}) ||
        epoll_ctl(ring->epoll, EPOLL_CTL_ADD, sums->target->pidfd,
                  &(struct epoll_event){.events = EPOLLIN}))
        return wt_fail("cannot map the ring buffer: %s; lower --ring-kib", strerror(errno));
    return 0;
}

void wt_ring_close(struct wt_ring *ring)
{
    ring_buffer__free(ring->buffer);
    if (ring->streams)
        close(ring->epoll);
}

void wt_ring_wait(const struct wt_ring *ring, uint64_t ns)
{
    struct epoll_event events[2];
    epoll_wait(ring->epoll, events, 2, (int)((ns + WT_MS - 1) / WT_MS));
}

bool wt_ring_drain(struct wt_ring *ring)
{
    ring->allowance = ring->sums->programs->capture->ring_bytes;
    return ring_buffer__consume(ring->buffer) == -EAGAIN;
}
