/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:window_end: one trap builds the whole record.
 */
#include "bpf/sdk/usdt.h"

SEC("usdt")
int window_end(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_usdt_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    if (!capture)
        return 0;
    uint32_t index = wt_loop_index(argument(regs, 6), WT_TRACE_WINDOWS, cookie);
    struct wt_loop *loop = count_fired(capture, index, argument(regs, 7));
    if (!loop)
        return 0;

    uint32_t tid = read_totals(capture, loop);
    struct wtrace_window_data data;
    if (read_target(&data, sizeof data, argument(regs, 8))) {
        loop->lost += capture->on;
        return 0;
    }
    send_window(capture, loop, index, &data, tid);
    open_span(capture, loop, WTRACE_LOOP_WINDOWS, data.end_ns, tid);
    return 0;
}
