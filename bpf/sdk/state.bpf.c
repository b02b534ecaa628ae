/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:loop_state: a prompt begins, timing begins, or the loop goes idle.
 */
#include "bpf/sdk/usdt.h"

static __always_inline void send_prompt(struct wt_capture *capture, const struct wt_stream *stream,
                                        uint32_t index, uint64_t end_ns, uint32_t tid)
{
    struct wt_prompt_message *message =
        reserve_context(capture, WT_MESSAGE_PROMPT, sizeof *message);
    if (!message)
        return;
    message->head.stream = (uint16_t)index;
    fill_span(&message->span, capture, stream, WT_SPAN_PROMPT, stream->since_ns, end_ns, tid);
    message->span.number = stream->request;
    submit(capture, message, sizeof *message);
}

SEC("usdt")
int loop_state(struct pt_regs *regs)
{
    struct wt_capture *capture = capture_of_target();
    if (!capture)
        return 0;
    uint32_t state = (uint32_t)argument(regs, 0), trace_kind = 0;
    if (state == WTRACE_LOOP_PROMPT || state == WTRACE_LOOP_WINDOWS)
        trace_kind = WT_TRACE_WINDOWS;
    else if (state == WTRACE_LOOP_FRAMES)
        trace_kind = WT_TRACE_ROWS;
    uint32_t index = index_of(regs, argument(regs, 3), trace_kind);
    struct wt_stream *stream = stream_at(capture, index);
    if (!stream)
        return 0;

    uint32_t tid = read_totals(capture, stream);
    uint64_t time_ns = argument(regs, 2);
    if (stream->state == WTRACE_LOOP_PROMPT && state == WTRACE_LOOP_WINDOWS)
        send_prompt(capture, stream, index, time_ns, tid);
    stream->request = argument(regs, 1);
    open_span(capture, stream, state, time_ns, tid);
    return 0;
}
