/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Sending the running thread's user stack.
 */
#ifndef WT_BPF_KERNEL_STACK_H
#define WT_BPF_KERNEL_STACK_H

#include "bpf/kernel/thread.h"

/* In stack.bpf.c. `kind` is WT_MESSAGE_BLOCKED or WT_MESSAGE_SAMPLE. Without `with_bytes` it sends
 * only the registers. Returns whether it went. */
int wt_send_stack(uint32_t kind, uint32_t state, uint64_t now, uint32_t with_bytes);

#endif
