/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Copying the running thread's user stack.
 */
#ifndef WT_BPF_KERNEL_STACK_H
#define WT_BPF_KERNEL_STACK_H

#include "bpf/kernel/types.h"

#define PAGE 4096
#define WORKER_STACK_EVERY_NS 4000000ULL    /* 250 a second, */
#define WORKER_STACK_BURST_NS 1000000000ULL /* after as many at once */

/* Page by page, since a copy that runs off the end of the stack's mapping fails whole. */
static __always_inline void copy_stack(struct wt_raw_stack *stack, const struct user_regs *regs)
{
    stack->ip = regs->ip;
    stack->sp = regs->sp;
    stack->fp = regs->fp;
    stack->link = regs->link;
    stack->size = 0;
    uint64_t first = PAGE - (regs->sp & (PAGE - 1));
    barrier_var(first);
    if (first > PAGE || bpf_probe_read_user(stack->bytes, (uint32_t)first, (void *)regs->sp))
        return;
    stack->size = first;
    uint64_t next = regs->sp + first;
    if (next == stack->unreadable)
        return;
    if (bpf_probe_read_user(stack->bytes + first, PAGE, (void *)next))
        stack->unreadable = next;
    else
        stack->size += PAGE;
}

/* A process can have thousands of workers. Their stacks are rationed; the loop's are not. */
static __always_inline bool may_send_worker_stack(struct wt_capture *capture, uint64_t now)
{
    uint64_t due = capture->budget_ns > now ? capture->budget_ns : now;
    if (due - now > WORKER_STACK_BURST_NS)
        return false;
    capture->budget_ns = due + WORKER_STACK_EVERY_NS;
    return true;
}

#endif
