/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:request_begin and wtrace:window_batch: whose tokens the next prompt or window holds. */
#include "bpf/sdk/usdt.h"

SEC("usdt") int request_begin(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_usdt_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    if (!capture)
        return 0;
    uint32_t index = wt_loop_index(argument(regs, 2), WT_TRACE_WINDOWS, cookie);
    struct wt_request_message *message =
        reserve_context(capture, WT_MESSAGE_REQUEST, 0, sizeof *message);
    if (!message)
        return 0;
    message->head.loop = (uint16_t)index;
    message->prompt_tokens = argument(regs, 1);
    submit(capture, message, sizeof *message);
    return 0;
}

static __always_inline int send_batch(struct wt_capture *capture, struct pt_regs *regs,
                                      uint32_t index, uint64_t count, const uint64_t room)
{
    const uint64_t size = sizeof(struct wt_batch_message) + room * sizeof(struct wtrace_share);
    struct wt_batch_message *message = reserve_context(capture, WT_MESSAGE_BATCH, 0, size);
    if (!message)
        return 0;
    barrier_var(count);
    if (count > room)
        count = room;
    message->head.loop = (uint16_t)index;
    message->window = argument(regs, 1);
    message->count =
        read_target(message->shares, count * sizeof *message->shares, argument(regs, 3)) ? 0
                                                                                         : count;
    submit(capture, message, size);
    return 0;
}

SEC("usdt") int window_batch(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_usdt_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    if (!capture)
        return 0;
    uint32_t index = wt_loop_index(argument(regs, 2), WT_TRACE_WINDOWS, cookie);
    uint64_t count = argument(regs, 0);
    return count <= 8 ? send_batch(capture, regs, index, count, 8)
                      : send_batch(capture, regs, index, count, WTRACE_MAX_BATCH);
}
