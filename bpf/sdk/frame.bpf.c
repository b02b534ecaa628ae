/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:frame_end: every frame's duration, and a slow frame's rows, in one message.
 */
#include "bpf/sdk/usdt.h"

#include "bpf/frame.h"

static __always_inline bool send_rows(struct wt_capture *capture, const struct wt_loop *loop,
                                      const struct frame *frame)
{
    SEND_IF_FITS(16);
    SEND_IF_FITS(128);
    SEND_IF_FITS(512);
    SEND_IF_FITS(1024);
    SEND_IF_FITS(2048);
    SEND_IF_FITS(4096);
    SEND_IF_FITS(7168);
    SEND_IF_FITS(11264);
    return send_frame(capture, loop, frame, WTRACE_RING_EVENTS);
}

SEC("usdt")
int frame_end(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_usdt_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    if (!capture)
        return 0;
    struct frame frame;
    frame.own_events = NULL;
    frame.index = wt_loop_index(argument(regs, 4), WT_TRACE_ROWS, cookie);
    struct wt_loop *loop = count_fired(capture, frame.index, argument(regs, 5));
    if (!loop)
        return 0;

    frame.tid = read_totals(capture, loop);
    if (read_target(&frame.data, sizeof frame.data, argument(regs, 6))) {
        loop->lost += capture->on;
        return 0;
    }
    frame.slow = wt_frame_us(frame.data.start_ns, frame.data.end_ns) >= loop->rows_us;
    if (capture->on && !(frame.slow && send_rows(capture, loop, &frame)) &&
        !send_frame(capture, loop, &frame, 0))
        loop->lost++;
    open_span(capture, loop, WTRACE_LOOP_FRAMES, frame.data.end_ns, frame.tid);
    return 0;
}
