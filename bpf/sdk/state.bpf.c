/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:loop_state: a prompt begins, timing begins, or the loop goes idle.
 */
#include "bpf/sdk/usdt.h"

static __always_inline void send_prompt(struct wt_capture *capture, const struct wt_loop *loop,
                                        uint32_t index, uint64_t end_ns, uint32_t tid)
{
    struct wt_span_message *message =
        reserve_context(capture, WT_MESSAGE_PROMPT, tid, sizeof *message);
    if (!message)
        return;
    message->head.loop = (uint16_t)index;
    fill_span(&message->span, capture, loop, WT_SPAN_PROMPT, loop->since_ns, end_ns, tid);
    message->span.number = loop->request;
    submit(capture, message, sizeof *message);
}

SEC("usdt")
int loop_state(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_usdt_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    if (!capture)
        return 0;
    uint32_t state = (uint32_t)argument(regs, 0), trace_kind = 0;
    if (state == WTRACE_LOOP_PROMPT || state == WTRACE_LOOP_WINDOWS)
        trace_kind = WT_TRACE_WINDOWS;
    else if (state == WTRACE_LOOP_FRAMES)
        trace_kind = WT_TRACE_ROWS;
    uint32_t index = wt_loop_index(argument(regs, 3), trace_kind, cookie);
    struct wt_loop *loop = loop_at(capture, index);
    if (!loop)
        return 0;

    uint32_t tid = read_totals(capture, loop);
    uint64_t time_ns = argument(regs, 2);
    if (loop->state == WTRACE_LOOP_PROMPT && state == WTRACE_LOOP_WINDOWS)
        send_prompt(capture, loop, index, time_ns, tid);
    loop->request = argument(regs, 1);
    open_span(capture, loop, state, time_ns, tid);
    return 0;
}
