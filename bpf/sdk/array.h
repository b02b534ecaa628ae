/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * For a probe whose arguments are a count, a window's or frame's number, the loop and an array. */
#ifndef WT_BPF_SDK_ARRAY_H
#define WT_BPF_SDK_ARRAY_H

#include "bpf/sdk/usdt.h"

#define FEW 8

static __always_inline int send_items(struct wt_capture *capture, struct pt_regs *regs,
                                      struct wt_message head, const uint64_t item_size,
                                      const uint64_t room)
{
    const uint64_t size = sizeof(struct wt_array_message) + room * item_size;
    struct wt_array_message *message = reserve_context(capture, head.kind, 0, size);
    if (!message)
        return 0;
    message->head = head;
    message->number = argument(regs, 1);
    uint64_t address = argument(regs, 3), count = argument(regs, 0);
    barrier_var(count);
    if (count > room)
        count = room;
    message->count = read_target(message + 1, count * item_size, address) ? 0 : count;
    submit(capture, message, size);
    return 0;
}

static __always_inline int send_array(struct pt_regs *regs, uint16_t kind, uint32_t trace_kind,
                                      const uint64_t item_size, const uint64_t most)
{
    uint32_t cookie = (uint32_t)bpf_usdt_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    if (!capture)
        return 0;
    struct wt_message head = {kind, (uint16_t)wt_loop_index(argument(regs, 2), trace_kind, cookie),
                              0};
    return argument(regs, 0) <= FEW ? send_items(capture, regs, head, item_size, FEW)
                                    : send_items(capture, regs, head, item_size, most);
}

#endif
