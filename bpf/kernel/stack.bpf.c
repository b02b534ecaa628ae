/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Stacks: of threads as they block, and of those that the sampling tick finds on a CPU.
 */
#include "bpf/kernel/stack.h"

#include <linux/bpf_perf_event.h>

#include "bpf/kernel/blocked.h"
#include "bpf/kernel/wine.h"
#include <bpf/bpf_tracing.h>

#define PAGE 4096
#define MOST_OF_WINE (4UL * PAGE) /* leaves room for the Windows stack */
#define WORKER_STACK_NS WT_MS     /* all workers together send 1000 sampled stacks a second */

struct copy {
    struct wt_stack_message message;
    uint8_t bytes[WT_STACK_BYTES];
};

WT_MAP(wt_copies, PERCPU_ARRAY, 1, uint32_t, struct copy, 0);

/* Above a thread's stack is its thread-local storage; above the first one's, the arguments. */
static __always_inline uint64_t bytes_in_use(const struct task_struct *task, uint64_t sp)
{
#ifdef __TARGET_ARCH_x86
    uint64_t top = task->thread.fsbase;
#else
    uint64_t top = task->thread.uw.tp_value;
#endif
    return min_u64(task->pid == task->tgid ? task->mm->start_stack - sp : top - sp, WT_STACK_BYTES);
}

/* Adds to the `size` bytes that this CPU's copy has, and returns its new size. It goes page by
 * page, since a read that runs into a missing page fails whole. */
__noinline uint64_t wt_copy_bytes(uint64_t size, uint64_t from, uint64_t wanted)
{
    struct copy *copy = bpf_map_lookup_elem(&wt_copies, &(uint32_t){0});
    uint64_t end = from + wanted;
    for (uint64_t page = 0; copy && page < WT_STACK_BYTES / PAGE && from < end; page++) {
        uint64_t step = min_u64(PAGE - from % PAGE, end - from);
        barrier_var(step);
        barrier_var(size);
        if (step > PAGE || size > WT_STACK_BYTES - PAGE ||
            bpf_probe_read_user(copy->bytes + size, (uint32_t)step, (const void *)from))
            break;
        size += step;
        from += step;
    }
    return size;
}

/* Notes a Windows stack that the thread has left, and sets how many bytes each stack gives: the
 * present one's end at `windows.at`, and all of them at `size`. */
static __always_inline void measure(struct wt_raw_stack *raw, const struct task_struct *task)
{
    uint64_t teb = wine_teb(task), saved = teb ? wt_wine_saved(teb, raw->sp) : 0;
    if (saved)
        raw->windows = (struct wt_windows_stack){
            user_word(saved + SAVED_IP), user_word(saved + SAVED_SP), user_word(saved + SAVED_FP),
            min_u64(saved - raw->sp, MOST_OF_WINE)};
    uint64_t of_windows = teb ? windows_bytes_above(teb, saved ? raw->windows.sp : raw->sp) : 0;
    raw->size = of_windows ? min_u64(raw->windows.at + of_windows, WT_STACK_BYTES)
                           : bytes_in_use(task, raw->sp);
}

static __always_inline void fill(struct wt_raw_stack *raw)
{
    if (!raw->windows.sp) {
        raw->size = wt_copy_bytes(0, raw->sp, raw->size);
        return;
    }
    uint64_t of_windows = raw->size - raw->windows.at;
    raw->windows.at = wt_copy_bytes(0, raw->sp, raw->windows.at);
    raw->size = wt_copy_bytes(raw->windows.at, raw->windows.sp, of_windows);
}

static __always_inline void restore_return(struct copy *copy, uint32_t tid, uint64_t sp)
{
    const struct wt_thread *thread = bpf_map_lookup_elem(&wt_threads, &tid);
    uint64_t at = thread ? thread->return_at - sp : ~0ULL;
    barrier_var(at);
    if (thread && at <= WT_STACK_BYTES - sizeof at)
        bpf_probe_read_kernel(copy->bytes + at, sizeof at, &thread->return_address);
}

static __always_inline uint32_t futex_owner(const struct user_regs *regs)
{
    uint32_t word = 0;
    if (regs->syscall == __NR_futex && wt_futex_state(regs->second_argument, 0) == WT_CAUSE_LOCK)
        bpf_probe_read_user(&word, sizeof word, (const void *)regs->first_argument);
    return word & FUTEX_TID_MASK;
}

__noinline int wt_send_stack(uint32_t kind, uint32_t state, uint64_t now, uint32_t with_bytes)
{
    struct wt_capture *capture = the_capture();
    struct copy *copy = bpf_map_lookup_elem(&wt_copies, &(uint32_t){0});
    if (!capture || !copy || !capture->on)
        return false;
    struct task_struct *task = bpf_get_current_task_btf();
    struct user_regs regs = user_regs_of(task);
    struct wt_stack_message *message = &copy->message;
    message->stack =
        (struct wt_raw_stack){.ip = regs.ip, .sp = regs.sp, .fp = regs.fp, .link = regs.link};
    if (with_bytes)
        measure(&message->stack, task);
    uint64_t used = bpf_ringbuf_query(&wt_ring, BPF_RB_AVAIL_DATA);
    if (used + message->stack.size >
        capture->ring_bytes / 8 * 3) { /* what is left of context's half is for stretches */
        __sync_fetch_and_add(&capture->context_lost, 1);
        return false;
    }
    fill(&message->stack);
    restore_return(copy, (uint32_t)task->pid, regs.sp);
    message->head = (struct wt_message){(uint16_t)kind, WT_NO_LOOP, (uint32_t)task->pid};
    describe_task(&message->task, capture, task);
    message->time_ns = now;
    message->state = state;
    message->owner = futex_owner(&regs);
    message->syscall = (int32_t)regs.syscall;
    uint64_t size = sizeof *message + message->stack.size;
    uint64_t flags = wake_up_flag(capture, used + size + BPF_RINGBUF_HDR_SZ, size);
    /* This check is the last use before the call: the verifier of Linux 6.12 forgets a register's
     * bounds when a copy of it, plus a constant, is compared. */
    barrier_var(flags);
    barrier_var(size);
    return size <= sizeof *copy && !bpf_ringbuf_output(&wt_ring, copy, size, flags);
}

/* The tick also keeps the accounts of threads that never leave their CPU. */
SEC("perf_event")
int on_tick(struct bpf_perf_event_data *event)
{
    struct wt_capture *capture = the_capture();
    struct wt_thread *thread = current_thread(capture);
    if (!capture || !thread)
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();
    struct user_regs regs = user_regs_of(task);
    uint64_t now = target_now(capture);
    bool in_user_space = regs.ip == PT_REGS_IP(&event->regs);
    uint64_t faults = task->maj_flt + task->min_flt, unread_from_ns = thread->totals_read_ns;
    if (in_user_space)
        thread->in_memory = 0;
    /* An interrupt or a probe enters the kernel in the same way, but moves no counter. */
    bool in_fault = !in_user_space && regs.syscall < 0 && !thread->in_memory &&
                    faults != thread->faults_at_tick;
    thread->faults_at_tick = faults;
    if (in_fault) { /* the sample stands for the time before it, as far as no span has that yet */
        if (unread_from_ns > thread->since_ns)
            settle(capture, thread, task, unread_from_ns);
        thread->fault_debt_ns = min_u64(thread->fault_debt_ns, WT_SAMPLE_NS) +
                                growth(thread->counted_fault_ns, WT_SAMPLE_NS);
        thread->counted_fault_ns = growth(WT_SAMPLE_NS, thread->counted_fault_ns);
    }
    settle(capture, thread, task, now);
    report_if_due(thread, task, now);
    wt_send_stack(WT_MESSAGE_SAMPLE, in_fault ? WT_CAUSE_PAGE_FAULT : thread->in_memory, now,
                  thread->is_loop || within_ration(&capture->worker_stacks_ns, now, WORKER_STACK_NS,
                                                   WT_SECOND / 4));
    return 0;
}
