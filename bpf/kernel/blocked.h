/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * What a blocked thread waits for, and what ended that. Plain logic, which the tests compile
 * natively.
 */
#ifndef WT_BPF_KERNEL_BLOCKED_H
#define WT_BPF_KERNEL_BLOCKED_H

#include <asm/unistd.h>
#include <linux/futex.h>
#include <stdbool.h>

#include "format/ctx.h"

/* arm64 has only the newer forms of these calls. */
#ifdef __NR_poll
#define WT_OLD_POLLS  \
    case __NR_poll:   \
    case __NR_select: \
    case __NR_epoll_wait:
#define WT_OLD_FILE_CALLS \
    case __NR_open:       \
    case __NR_creat:      \
    case __NR_rename:     \
    case __NR_unlink:     \
    case __NR_mkdir:      \
    case __NR_stat:
#define WT_OLD_FORKS case __NR_vfork:
#else
#define WT_OLD_POLLS
#define WT_OLD_FILE_CALLS
#define WT_OLD_FORKS
#endif

#define WT_F_SETLKW 7
#define WT_F_OFD_SETLKW 38

struct wt_blocked {
    bool stopped, io_wait, in_fault, uninterruptible;
    int64_t syscall;
    uint64_t second_argument, third_argument;
};

enum wt_call_kind {
    WT_CALL_OTHER,
    WT_CALL_SENDS, /* these three take a descriptor first */
    WT_CALL_ON_DESCRIPTOR,
    WT_CALL_ON_DISK,
    WT_CALL_ON_PATH,
    WT_CALL_POLLS,
    WT_CALL_SLEEPS,
    WT_CALL_FORKS
};

static inline enum wt_call_kind wt_call_kind(int64_t syscall)
{
    /* clang-format off */
    switch (syscall) {
    case __NR_write: case __NR_writev: case __NR_sendto: case __NR_sendmsg: case __NR_sendmmsg:
    case __NR_sendfile: case __NR_shutdown:
        return WT_CALL_SENDS;
    case __NR_read: case __NR_readv: case __NR_recvfrom: case __NR_recvmsg: case __NR_recvmmsg:
    case __NR_accept: case __NR_accept4: case __NR_connect: case __NR_flock: case __NR_fcntl:
    case __NR_ioctl: case __NR_pwrite64: case __NR_pwritev: case __NR_ftruncate:
    case __NR_fallocate: case __NR_getdents64: case __NR_splice: case __NR_sync_file_range:
        return WT_CALL_ON_DESCRIPTOR;
    /* FUSE and network file systems do not count as I/O wait. */
    case __NR_pread64: case __NR_preadv: case __NR_fsync: case __NR_fdatasync: case __NR_syncfs:
        return WT_CALL_ON_DISK;
    WT_OLD_FILE_CALLS case __NR_openat: case __NR_close: case __NR_renameat: case __NR_renameat2:
    case __NR_unlinkat: case __NR_mkdirat: case __NR_newfstatat: case __NR_statx: case __NR_sync:
    case __NR_msync:
        return WT_CALL_ON_PATH;
    WT_OLD_POLLS case __NR_ppoll: case __NR_pselect6: case __NR_epoll_pwait: case __NR_epoll_pwait2:
    case __NR_io_uring_enter:
        return WT_CALL_POLLS;
    case __NR_nanosleep: case __NR_clock_nanosleep: case __NR_futex: case __NR_futex_waitv:
    case __NR_rt_sigtimedwait: case __NR_restart_syscall: case __NR_semtimedop:
        return WT_CALL_SLEEPS;
    WT_OLD_FORKS case __NR_clone: case __NR_clone3:
        return WT_CALL_FORKS;
    default:
        return WT_CALL_OTHER;
    }
    /* clang-format on */
}

static inline bool wt_is_plain_poll(int64_t syscall)
{
#ifdef __NR_poll
    if (syscall == __NR_poll)
        return true;
#endif
    return syscall == __NR_ppoll;
}

static inline bool wt_call_has_descriptor(enum wt_call_kind call)
{
    return call >= WT_CALL_SENDS && call <= WT_CALL_ON_DISK;
}

/* A glibc mutex sleeps while its word is 2, "held, with waiters"; its conditions use another
 * command. */
static inline enum wt_cause wt_futex_state(uint64_t operation, uint64_t value)
{
    int command = (int)operation & FUTEX_CMD_MASK;
    if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
        return WT_CAUSE_LOCK;
    return command == FUTEX_WAIT && (uint32_t)value == 2 ? WT_CAUSE_LOCK : WT_CAUSE_WAIT;
}

static inline enum wt_cause wt_blocked_state(const struct wt_blocked *blocked)
{
    int64_t syscall = blocked->syscall;
    enum wt_call_kind call = wt_call_kind(syscall);
    uint64_t ioctl_type = syscall == __NR_ioctl ? blocked->second_argument >> 8 & 0xff : 0;
    uint32_t command = (uint32_t)blocked->second_argument;
    if (blocked->stopped)
        return WT_CAUSE_STOPPED;
    if (blocked->in_fault)
        return WT_CAUSE_PAGE_FAULT;
    if (ioctl_type == 'd' || ioctl_type == 'F' || ioctl_type == 'K') /* DRM, NVIDIA and AMD's KFD */
        return WT_CAUSE_GPU_WAIT;
    /* io_uring claims I/O wait for any pending request, a socket's too. */
    if ((blocked->io_wait && call != WT_CALL_POLLS) || call == WT_CALL_ON_DISK)
        return WT_CAUSE_DISK;
    if (blocked->uninterruptible && call != WT_CALL_FORKS)
        return call >= WT_CALL_SENDS && call <= WT_CALL_ON_PATH && !ioctl_type
                   ? WT_CAUSE_DISK
                   : WT_CAUSE_KERNEL_LOCK;
    if (syscall == __NR_futex)
        return wt_futex_state(blocked->second_argument, blocked->third_argument);
    if (syscall == __NR_futex_waitv || ioctl_type == 'N') /* Wine's ntsync */
        return WT_CAUSE_WAIT;
    if (syscall == __NR_flock ||
        (syscall == __NR_fcntl && (command == WT_F_SETLKW || command == WT_F_OFD_SETLKW)))
        return WT_CAUSE_LOCK;
    return WT_CAUSE_SLEEP;
}

/* An uninterruptible wait that is not for I/O and that a program's thread ends was for something
 * which that thread held, such as mmap_lock or an inode's lock. */
static inline uint32_t wt_state_once_woken(uint32_t state, bool is_stuck, uint64_t ending)
{
    bool is_guess =
        state == WT_CAUSE_DISK || state == WT_CAUSE_PAGE_FAULT || state == WT_CAUSE_SWAP;
    return is_stuck && is_guess && ending == WT_ENDED_UNKNOWN ? WT_CAUSE_KERNEL_LOCK : state;
}

struct wt_waking {
    bool in_hard_irq, in_soft_irq, by_kernel_thread;
    int64_t waker_syscall, syscall;
};

/* WT_ENDED_UNKNOWN means the running thread. In an interrupt that is only whoever was interrupted;
 * but a packet on the loopback wakes its reader in a softirq, inside the sender's call. */
static inline enum wt_ending wt_ending_of(const struct wt_waking *waking)
{
    enum wt_call_kind call = wt_call_kind(waking->syscall);
    if (waking->in_hard_irq)
        return call == WT_CALL_SLEEPS || call == WT_CALL_POLLS ? WT_ENDED_BY_TIMER
                                                               : WT_ENDED_BY_DEVICE;
    bool sends = wt_call_kind(waking->waker_syscall) == WT_CALL_SENDS ||
                 waking->waker_syscall == __NR_close || waking->waker_syscall == __NR_connect;
    if (waking->by_kernel_thread || (waking->in_soft_irq && (!sends || call == WT_CALL_SLEEPS)))
        return call == WT_CALL_SLEEPS ? WT_ENDED_BY_TIMER : WT_ENDED_BY_DEVICE;
    return WT_ENDED_UNKNOWN;
}

#endif
