/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:frame_end: every frame's duration, and a slow frame's rows, in one message.
 */
#include "bpf/sdk/usdt.h"
#include "format/rows.h"

#define SLOT_BYTES sizeof(struct wtrace_event_data)

struct frame {
    struct wtrace_frame_data data;
    uint32_t index, tid;
    uint64_t slow;
};

/* Sends the frame with room for `room` rows; 0 sends it without. Returns whether it went. */
static __always_inline bool send(struct wt_capture *capture, const struct wt_loop *loop,
                                 const struct frame *frame, const uint64_t room)
{
    const struct wtrace_frame_data *data = &frame->data;
    const uint64_t size = sizeof(struct wt_frame_message) + room * SLOT_BYTES;
    struct wt_frame_message *message = bpf_ringbuf_reserve(&wt_ring, size, 0);
    if (!message)
        return false;
    uint64_t rows = data->events;
    barrier_var(rows);
    if (rows > room)
        rows = room;
    if (room && read_target(message->slots, rows * SLOT_BYTES, data->ring)) {
        bpf_ringbuf_discard(message, BPF_RB_NO_WAKEUP);
        return false;
    }
    message->head = (struct wt_message){WT_MESSAGE_FRAME, (uint16_t)frame->index, frame->tid};
    message->events = data->events;
    message->rows_lost = frame->slow && !room;
    struct wt_span_facts *span = &message->span;
    fill_span(span, capture, loop, WT_SPAN_FRAME, data->start_ns, data->end_ns, frame->tid);
    span->number = data->frame;
    span->flags |= room ? WT_SPAN_IN_TRACE : 0;
    __builtin_memcpy(span->declared_us, data->declared_us, sizeof span->declared_us);
    submit(capture, message, size);
    return true;
}

/* A reservation's size must be a constant, so rows come in a few sizes of message. */
static __always_inline bool send_rows(struct wt_capture *capture, const struct wt_loop *loop,
                                      const struct frame *frame)
{
#define SEND_IF_FITS(room)            \
    if (frame->data.events <= (room)) \
    return send(capture, loop, frame, room)
    SEND_IF_FITS(16);
    SEND_IF_FITS(128);
    SEND_IF_FITS(512);
    SEND_IF_FITS(1024);
    SEND_IF_FITS(2048);
    SEND_IF_FITS(4096);
    SEND_IF_FITS(7168);
    SEND_IF_FITS(11264);
    return send(capture, loop, frame, WTRACE_RING_EVENTS);
}

SEC("usdt")
int frame_end(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_usdt_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    if (!capture)
        return 0;
    struct frame frame;
    frame.index = wt_loop_index(argument(regs, 4), WT_TRACE_ROWS, cookie);
    struct wt_loop *loop = count_fired(capture, frame.index, argument(regs, 5));
    if (!loop)
        return 0;

    frame.tid = read_totals(capture, loop);
    if (read_target(&frame.data, sizeof frame.data, argument(regs, 6))) {
        loop->lost += capture->on;
        return 0;
    }
    frame.slow = wt_frame_us(frame.data.start_ns, frame.data.end_ns) >= loop->rows_us;
    if (capture->on && !(frame.slow && send_rows(capture, loop, &frame)) &&
        !send(capture, loop, &frame, 0))
        loop->lost++;
    open_span(capture, loop, WTRACE_LOOP_FRAMES, frame.data.end_ns, frame.tid);
    return 0;
}
