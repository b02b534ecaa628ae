/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * What a blocked thread waits for. Plain arithmetic, which the tests compile natively.
 */
#ifndef WT_BPF_KERNEL_BLOCKED_H
#define WT_BPF_KERNEL_BLOCKED_H

#include <asm/unistd.h>
#include <linux/futex.h>
#include <stdbool.h>

#include "format/ctx.h"

struct wt_blocked {
    bool stopped, io_wait, in_fault, uninterruptible;
    int64_t syscall;
    uint64_t second_argument, third_argument;
};

/* A glibc mutex sleeps while its word is 2, "held, with waiters"; its conditions use another
 * command. */
static inline enum wt_state wt_futex_state(uint64_t operation, uint64_t value)
{
    int command = (int)operation & FUTEX_CMD_MASK;
    if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
        return WT_STATE_MUTEX;
    return command == FUTEX_WAIT && (uint32_t)value == 2 ? WT_STATE_MUTEX : WT_STATE_WAIT;
}

/* By the ioctl's type byte: DRM, NVIDIA's driver and AMD's KFD. */
static inline bool wt_is_gpu_ioctl(uint64_t request)
{
    uint64_t type = request >> 8 & 0xff;
    return type == 'd' || type == 'F' || type == 'K';
}

static inline enum wt_state wt_blocked_state(const struct wt_blocked *blocked)
{
    if (blocked->stopped)
        return WT_STATE_STOPPED;
    if (blocked->in_fault)
        return WT_STATE_FAULT;
    if (blocked->syscall == __NR_ioctl && wt_is_gpu_ioctl(blocked->second_argument))
        return WT_STATE_GPU;
    if (blocked->io_wait)
        return WT_STATE_DISK;
    switch (blocked->syscall) {
    case __NR_futex:
        return wt_futex_state(blocked->second_argument, blocked->third_argument);
    case __NR_futex_waitv:
        return WT_STATE_WAIT;
    case __NR_pread64: /* FUSE and network file systems do not count as I/O wait */
    case __NR_preadv:
    case __NR_fsync:
    case __NR_fdatasync:
        return WT_STATE_DISK;
    case __NR_read:
    case __NR_write:
        return blocked->uninterruptible ? WT_STATE_DISK : WT_STATE_SLEEP;
    default:
        return WT_STATE_SLEEP;
    }
}

#endif
