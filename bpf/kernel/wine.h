/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * A thread under Wine has two stacks. A Windows program that calls the system leaves its own for
 * one on which Wine's Unix code runs, and saves its registers at the top of that.
 */
#ifndef WT_BPF_KERNEL_WINE_H
#define WT_BPF_KERNEL_WINE_H

#include "bpf/kernel/types.h"

/* In the thread's environment block, which is at GS. The first three are as on Windows. */
#define TEB_STACK_TOP 0x8
#define TEB_STACK_BOTTOM 0x10
#define TEB_SELF 0x30
#define TEB_SAVED_OLDER 0x328 /* where the saved registers are; Wine has moved this field */
#define TEB_SAVED_NEWER 0x378

#define SAVED_IP 0x70
#define SAVED_SP 0x88
#define SAVED_FP 0x98
#define UNIX_STACK_BYTES (4 << 20) /* at most */

/* 0 if it cannot be read. */
static __always_inline uint64_t user_word(uint64_t address)
{
    uint64_t word;
    return bpf_probe_read_user(&word, sizeof word, (const void *)address) ? 0 : word;
}

/* 0 for a thread that is not Wine's. */
static __always_inline uint64_t wine_teb(const struct task_struct *task)
{
#ifdef __TARGET_ARCH_x86
    uint64_t teb = task->thread.gsbase;
    return teb && user_word(teb + TEB_SELF) == teb ? teb : 0;
#else
    (void)task;
    return 0;
#endif
}

/* How much of the Windows stack is above `sp`; 0 if `sp` is not on it. */
static __always_inline uint64_t windows_bytes_above(uint64_t teb, uint64_t sp)
{
    uint64_t top = user_word(teb + TEB_STACK_TOP);
    return sp < top && sp >= user_word(teb + TEB_STACK_BOTTOM) ? top - sp : 0;
}

static __always_inline uint64_t saved_by_field(uint64_t teb, uint64_t field, uint64_t sp)
{
    uint64_t saved = user_word(teb + field);
    return saved - sp < UNIX_STACK_BYTES && windows_bytes_above(teb, user_word(saved + SAVED_SP))
               ? saved
               : 0;
}

/* Where the Windows program's registers are; 0 unless the thread is in Wine's Unix code. It is
 * global, so that it is verified once. */
__weak __noinline uint64_t wt_wine_saved(uint64_t teb, uint64_t sp)
{
    if (windows_bytes_above(teb, sp))
        return 0;
    uint64_t saved = saved_by_field(teb, TEB_SAVED_NEWER, sp);
    return saved ? saved : saved_by_field(teb, TEB_SAVED_OLDER, sp);
}

/* Where the thread has left its Windows stack, or 0. */
static __always_inline uint64_t left_windows_sp(const struct task_struct *task, uint64_t sp)
{
    uint64_t teb = wine_teb(task), saved = teb ? wt_wine_saved(teb, sp) : 0;
    return saved ? user_word(saved + SAVED_SP) : 0;
}

#endif
