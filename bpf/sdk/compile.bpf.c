/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:compile_end: a worker's job, whether or not its rows are ever written.
 */
#include "bpf/sdk/usdt.h"

SEC("usdt")
int compile_end(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_usdt_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    if (!capture)
        return 0;
    uint32_t index = wt_loop_index(argument(regs, 5), WT_TRACE_ROWS, cookie);
    struct wt_ctx_compile compile = {
        .kind = (uint16_t)argument(regs, 0),
        .stage = (uint16_t)argument(regs, 1),
        .hash = argument(regs, 2),
        .ticket = argument(regs, 4),
        .submitted_us = argument(regs, 6),
        .start_us = argument(regs, 7),
        .tid = (uint32_t)bpf_get_current_pid_tgid(),
    };
    compile.finish_us = compile.start_us + argument(regs, 3);
    struct wt_compile_message *message =
        reserve_context(capture, WT_MESSAGE_COMPILE, compile.tid, sizeof *message);
    if (!message)
        return 0;
    message->head.loop = (uint16_t)index;
    message->compile = compile;
    submit(capture, message, sizeof *message);
    return 0;
}
