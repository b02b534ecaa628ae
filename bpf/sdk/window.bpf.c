/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:window_end: one trap builds the whole record.
 */
#include "bpf/sdk/usdt.h"

SEC("usdt")
int window_end(struct pt_regs *regs)
{
    struct wt_capture *capture = capture_of_target();
    if (!capture)
        return 0;
    uint32_t index = index_of(regs, argument(regs, 6), WT_TRACE_WINDOWS);
    struct wt_stream *stream = count_fired(capture, index, argument(regs, 7));
    if (!stream)
        return 0;

    uint32_t tid = read_totals(capture, stream);
    struct wtrace_window_data data;
    if (read_target(&data, sizeof data, argument(regs, 8))) {
        stream->lost += capture->on;
        return 0;
    }
    send_window(capture, stream, index, &data, tid);
    open_span(capture, stream, WTRACE_LOOP_WINDOWS, data.end_ns, tid);
    return 0;
}
