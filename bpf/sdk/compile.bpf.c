/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:compile_end: a worker's job, whether or not its rows are ever written.
 */
#include "bpf/sdk/usdt.h"

SEC("usdt")
int compile_end(struct pt_regs *regs)
{
    struct wt_capture *capture = capture_of_target();
    if (!capture)
        return 0;
    uint32_t index = index_of(regs, argument(regs, 5), WT_TRACE_ROWS);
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
        reserve_context(capture, WT_MESSAGE_COMPILE, sizeof *message);
    if (!message)
        return 0;
    message->head.stream = (uint16_t)index;
    message->compile = compile;
    submit(capture, message, sizeof *message);
    return 0;
}
