/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * wtrace:frame_zones: the named parts of the frame that ends next. */
#include "bpf/sdk/array.h"

SEC("usdt") int frame_zones(struct pt_regs *regs)
{
    return send_array(regs, WT_MESSAGE_ZONES, WT_TRACE_ROWS, sizeof(struct wtrace_zone),
                      WTRACE_MAX_ZONES);
}
