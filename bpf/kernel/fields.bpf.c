/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * The loader runs this once, to tell the user what this kernel's configuration leaves out.
 */
#include "bpf/kernel/types.h"

SEC("raw_tp")
int missing_fields(void *unused)
{
    (void)unused;
    return (sees_throttling() ? 0 : WT_LACKS_THROTTLING) | (sees_steal() ? 0 : WT_LACKS_STEAL) |
           (sees_disk_bytes() ? 0 : WT_LACKS_DISK_BYTES);
}
