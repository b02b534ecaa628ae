/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Who wakes, starts or stops a watched thread. A waker in another process is watched from then on.
 */
#include "bpf/kernel/blocked.h"
#include "bpf/kernel/thread.h"

#define MOST_HOPS 3
#define SOFT_IRQ_SERVING 0x100
#define HARD_IRQ_OR_NMI 0x0fff0000
#define SIGSTOP 19
#define SIGTTOU 22

/* On x86 the preemption count is a per-CPU variable, which BPF can reach only through another:
 * this is its distance from the CPU's run queue, from the kernel's BTF. 0 if it is not known. */
const volatile int64_t preempt_count_from_run_queue;

static __always_inline uint32_t interrupt_bits(const struct task_struct *current, int64_t syscall)
{
#ifdef __TARGET_ARCH_x86
    uint32_t count = 0;
    if (!preempt_count_from_run_queue || !sees_run_queue())
        return syscall < 0 ? HARD_IRQ_OR_NMI : 0;
    bpf_probe_read_kernel(&count, sizeof count,
                          (const char *)current->se.cfs_rq->rq + preempt_count_from_run_queue);
    return count;
#else
    (void)syscall;
    return (uint32_t)current->thread_info.preempt_count;
#endif
}

/* Since when the running thread's stretches are known. */
static __always_inline uint64_t watch_waker(struct wt_capture *capture,
                                            const struct task_struct *current, uint32_t hops,
                                            uint64_t now)
{
    uint32_t tid = (uint32_t)current->pid;
    struct wt_thread *waker = NULL;
    if (target_index(capture, (uint32_t)current->tgid) != NOT_A_TARGET)
        waker = thread_of(tid);
    else if (hops <= MOST_HOPS || capture->followed[tid % WT_ID_SLOTS] == tid)
        waker = follow(capture, tid, hops, now);
    if (waker && !waker->since_ns)
        end_stretch(waker, now);
    return waker ? waker->watched_ns : now;
}

static __always_inline void note_waker(struct wt_capture *capture, struct wt_thread *thread,
                                       const struct task_struct *current, uint64_t now)
{
    describe_task(&thread->woken.waker, capture, current);
    thread->woken.watched_ns = watch_waker(capture, current, thread->hops + 1, now);
}

SEC("tp_btf/sched_waking")
int on_waking(const uint64_t *arguments)
{
    const struct task_struct *task = (const struct task_struct *)arguments[0];
    struct wt_capture *capture = the_capture();
    struct task_struct *current = bpf_get_current_task_btf();
    if (!capture)
        return 0;
    bool is_known = is_watched(capture, (uint32_t)task->pid, (uint32_t)task->tgid);
    if (!is_known && (task->flags & PF_KTHREAD ||
                      target_index(capture, (uint32_t)current->tgid) == NOT_A_TARGET))
        return 0;
    struct user_regs regs = user_regs_of(current);
    uint32_t bits = current->pid ? interrupt_bits(current, regs.syscall) : HARD_IRQ_OR_NMI;
    struct wt_waking waking = {bits & HARD_IRQ_OR_NMI, bits & SOFT_IRQ_SERVING,
                               current->flags & PF_KTHREAD, regs.syscall, -1};
    uint64_t now = target_now(capture);
    /* Whom a target wakes, it may well wait for next. */
    struct wt_thread *thread = is_known ? thread_of((uint32_t)task->pid)
                               : wt_ending_of(&waking)
                                   ? NULL
                                   : follow(capture, (uint32_t)task->pid, 1, now);
    if (!thread)
        return 0;
    if (!thread->since_ns) {
        end_stretch(thread, now);
        thread->state = WT_CAUSE_WAIT;
        thread->syscall = -1;
    }
    waking.syscall = thread->syscall;
    thread->woken.time_ns = now;
    thread->woken.ending = wt_ending_of(&waking);
    thread->woken.waker.tid = 0;
    if (thread->woken.ending != WT_ENDED_UNKNOWN)
        return 0;
    note_waker(capture, thread, current, now);
    if (thread->awaits_any && wt_call_has_descriptor(wt_call_kind(regs.syscall)))
        thread->wakers_file = file_of(current, regs.first_argument);
    return 0;
}

SEC("tp_btf/sched_process_fork")
int on_fork(const uint64_t *arguments)
{
    const struct task_struct *child = (const struct task_struct *)arguments[1];
    struct wt_capture *capture = the_capture();
    const struct wt_thread *parent = current_thread(capture);
    if (!capture || !parent)
        return 0;
    uint64_t now = target_now(capture);
    uint32_t tid = (uint32_t)child->pid;
    bool is_own = target_index(capture, (uint32_t)child->tgid) != NOT_A_TARGET;
    struct wt_thread *thread =
        is_own ? thread_of(tid) : follow(capture, tid, parent->hops + !parent->hops, now);
    if (!thread)
        return 0;
    thread->since_ns = thread->woken.time_ns = now;
    thread->state = WT_CAUSE_WAIT;
    thread->syscall = -1;
    describe_task(&thread->woken.waker, capture, bpf_get_current_task_btf());
    thread->woken.watched_ns = parent->watched_ns;
    return 0;
}

SEC("tp_btf/signal_generate")
int on_signal(const uint64_t *arguments)
{
    const struct task_struct *task = (const struct task_struct *)arguments[2];
    struct wt_capture *capture = the_capture();
    int number = (int)arguments[0];
    if (!capture || number < SIGSTOP || number > SIGTTOU ||
        !is_watched(capture, (uint32_t)task->pid, (uint32_t)task->tgid))
        return 0;
    struct wt_stop_message *message =
        reserve_context(capture, WT_MESSAGE_STOP, (uint32_t)task->pid, sizeof *message);
    if (!message)
        return 0;
    message->time_ns = target_now(capture);
    message->tgid = (uint64_t)task->tgid;
    describe_task(&message->sender, capture, bpf_get_current_task_btf());
    submit(capture, message, sizeof *message);
    return 0;
}
