/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:request_begin and wtrace:window_batch: whose tokens the next prompt or window holds. */
#include "bpf/sdk/array.h"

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

SEC("usdt") int window_batch(struct pt_regs *regs)
{
    return send_array(regs, WT_MESSAGE_BATCH, WT_TRACE_WINDOWS, sizeof(struct wtrace_share),
                      WTRACE_MAX_BATCH);
}
