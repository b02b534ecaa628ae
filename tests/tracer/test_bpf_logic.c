/* The parts of the BPF programs that are plain arithmetic. */
#include "tests/support/unit.h"

#include "bpf/kernel/blocked.h"
#include "bpf/shared.h"

static enum wt_cause state_in(int64_t syscall, uint64_t second, uint64_t third)
{
    return wt_blocked_state(&(struct wt_blocked){
        .syscall = syscall, .second_argument = second, .third_argument = third});
}

TEST(a_blocked_thread_is_known_by_its_system_call)
{
    assert_int_equal(state_in(__NR_futex, FUTEX_WAIT_PRIVATE, 2), WT_CAUSE_LOCK);
    assert_int_equal(state_in(__NR_futex, FUTEX_LOCK_PI_PRIVATE, 0), WT_CAUSE_LOCK);
    assert_int_equal(state_in(__NR_futex, FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME, 2),
                     WT_CAUSE_WAIT);
    assert_int_equal(state_in(__NR_futex, FUTEX_WAIT_PRIVATE, 16), WT_CAUSE_WAIT);
    assert_int_equal(state_in(__NR_ioctl, 0xc02864c3 /* DRM's syncobj wait */, 0),
                     WT_CAUSE_GPU_WAIT);
    assert_int_equal(state_in(__NR_ioctl, 0x5413 /* a terminal's */, 0), WT_CAUSE_SLEEP);
    assert_int_equal(state_in(__NR_read, 0, 0), WT_CAUSE_SLEEP);
    assert_int_equal(state_in(__NR_pread64, 0, 0), WT_CAUSE_DISK);
}

TEST(io_wait_inside_a_fault_is_the_faults)
{
    struct wt_blocked blocked = {.io_wait = true, .syscall = -1};
    assert_int_equal(wt_blocked_state(&blocked), WT_CAUSE_DISK);
    blocked.in_fault = true;
    assert_int_equal(wt_blocked_state(&blocked), WT_CAUSE_PAGE_FAULT);
}

TEST(a_wait_that_cannot_be_interrupted_is_never_a_sleep)
{
    struct wt_blocked blocked = {.uninterruptible = true, .syscall = __NR_mmap};
    assert_int_equal(wt_blocked_state(&blocked), WT_CAUSE_KERNEL_LOCK);
    blocked.syscall = __NR_write;
    assert_int_equal(wt_blocked_state(&blocked), WT_CAUSE_DISK);
    assert_int_equal(wt_state_once_woken(WT_CAUSE_DISK, true, WT_ENDED_BY_DEVICE), WT_CAUSE_DISK);
    assert_int_equal(wt_state_once_woken(WT_CAUSE_DISK, true, WT_ENDED_UNKNOWN),
                     WT_CAUSE_KERNEL_LOCK);
}

TEST(io_uring_waits_for_a_socket_as_much_as_for_a_disk)
{
    assert_int_equal(
        wt_blocked_state(&(struct wt_blocked){.io_wait = true, .syscall = __NR_io_uring_enter}),
        WT_CAUSE_SLEEP);
}

TEST(an_interrupted_task_is_no_waker_but_a_sender_on_the_loopback_is)
{
    struct wt_waking waking = {
        .in_hard_irq = true, .waker_syscall = __NR_sendto, .syscall = __NR_futex};
    assert_int_equal(wt_ending_of(&waking), WT_ENDED_BY_TIMER);
    waking.syscall = __NR_recvfrom;
    assert_int_equal(wt_ending_of(&waking), WT_ENDED_BY_DEVICE);
    waking = (struct wt_waking){.in_soft_irq = true, .waker_syscall = -1, .syscall = __NR_recvfrom};
    assert_int_equal(wt_ending_of(&waking), WT_ENDED_BY_DEVICE);
    waking.waker_syscall = __NR_sendto;
    assert_int_equal(wt_ending_of(&waking), WT_ENDED_UNKNOWN);
}

/* All of a thread's locks and conditions block at one instruction in libc. */
TEST(places_that_differ_only_in_their_depth_use_every_slot)
{
    unsigned slots = 0;
    for (uint64_t depth = 0; depth < 1024; depth += 16)
        slots |= 1U << wt_place(0x7f3a1c285d36, 0x7ffd4e9b2000 - depth) % WT_PLACES;
    assert_int_equal(slots, (1U << WT_PLACES) - 1);
}
