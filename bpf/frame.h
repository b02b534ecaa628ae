/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * For every source of frames: sending one, with its rows if it was slow. */
#ifndef WT_BPF_FRAME_H
#define WT_BPF_FRAME_H

#include "bpf/loop.h"
#include "format/rows.h"

struct frame {
    struct wtrace_frame_data data;
    const void *own_events; /* in a map of ours, in place of the target's data.ring */
    uint32_t index, tid;
    uint64_t slow;
};

/* Sends the frame with room for `room` rows; 0 sends it without. Returns whether it went. */
static __always_inline bool send_frame(struct wt_capture *capture, const struct wt_loop *loop,
                                       const struct frame *frame, const uint64_t room)
{
    const struct wtrace_frame_data *data = &frame->data;
    const uint64_t size = sizeof(struct wt_frame_message) + room * sizeof(struct wtrace_event_data);
    struct wt_frame_message *message = bpf_ringbuf_reserve(&wt_ring, size, 0);
    if (!message)
        return false;
    uint64_t rows = data->events;
    barrier_var(rows);
    if (rows > room)
        rows = room;
    uint32_t bytes = (uint32_t)(rows * sizeof(struct wtrace_event_data));
    if (room &&
        (frame->own_events ? bpf_probe_read_kernel(message->slots, bytes, frame->own_events)
                           : bpf_copy_from_user(message->slots, bytes, (const void *)data->ring))) {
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
#define SEND_IF_FITS(room)            \
    if (frame->data.events <= (room)) \
    return send_frame(capture, loop, frame, room)

#endif
