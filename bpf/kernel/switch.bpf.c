/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * sched_switch: why each watched thread left the CPU, for how long, and who had it meanwhile.
 */
#include "bpf/kernel/blocked.h"
#include "bpf/kernel/stack.h"
#include "bpf/kernel/throttle.h"
#include "bpf/kernel/wine.h"

#define FOLLOW_FOR_NS (120 * WT_SECOND)

/* The tasks that have had one CPU for a notable time. */
struct cpu_history {
    uint64_t switched_ns, count;
    struct wt_cpu_run runs[WT_RUNS];
};

WT_MAP(wt_cpus, PERCPU_ARRAY, 1, uint32_t, struct cpu_history, 0);

static __always_inline void note_run(const struct wt_capture *capture, struct cpu_history *cpu,
                                     const struct task_struct *task)
{
    /* The run queue's clock has just been read, and so is free. */
    uint64_t clock_ns = sees_run_queue() ? task->se.cfs_rq->rq->clock : bpf_ktime_get_ns();
    uint64_t length = clock_ns - cpu->switched_ns;
    bool is_known = cpu->switched_ns;
    cpu->switched_ns = clock_ns;
    if (length < NOTABLE_NS || !task->pid || !is_known)
        return;
    struct wt_cpu_run *run = &cpu->runs[cpu->count++ % WT_RUNS];
    run->end_ns = target_now(capture);
    run->start_ns = run->end_ns - length;
    describe_task(&run->task, capture, task);
}

/* A thread blocks in the same few places again and again, so a new place has more of its ration.
 * Where a worker waits for its next job is sent once. */
static __always_inline void send_blocked_stack(struct wt_thread *thread, uint64_t now)
{
    uint64_t place = wt_place(thread->ip, thread->sp), *slot = &thread->places[place % WT_PLACES];
    bool is_known = *slot == place;
    if (is_known && !thread->is_loop && thread->state == WT_CAUSE_WAIT)
        return;
    uint64_t cost_ns = thread->is_loop ? WT_MS : 5 * WT_MS;
    if (within_ration(&thread->stacks_ns, now, cost_ns, is_known ? WT_SECOND / 4 : WT_SECOND) &&
        wt_send_stack(WT_MESSAGE_BLOCKED, thread->state, now, true))
        *slot = place;
}

/* A poll on a single descriptor names it; on more, its waker does. */
static __always_inline int32_t descriptor_waited_on(const struct user_regs *regs,
                                                    enum wt_call_kind call)
{
    if (wt_call_has_descriptor(call))
        return (int32_t)regs->first_argument;
    int32_t descriptor;
    bool polls_one = wt_is_plain_poll(regs->syscall) && regs->second_argument == 1;
    return polls_one && !bpf_probe_read_user(&descriptor, sizeof descriptor,
                                             (const void *)regs->first_argument)
               ? descriptor
               : -1;
}

static __always_inline void block(struct wt_thread *thread, struct task_struct *task,
                                  const struct user_regs *regs, uint64_t now)
{
    // NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): it cannot follow libbpf's macro
    struct wt_blocked blocked = {
        .stopped = task->__state & (TASK_STOPPED_OR_TRACED | TASK_FROZEN) ||
                   BPF_CORE_READ_BITFIELD(task, frozen),
        .io_wait = BPF_CORE_READ_BITFIELD(task, in_iowait),
        .in_fault = regs->syscall < 0,
        .uninterruptible = task->__state & TASK_UNINTERRUPTIBLE,
        .syscall = regs->syscall,
        .second_argument = regs->second_argument,
        .third_argument = regs->third_argument,
    };
    // NOLINTEND(clang-analyzer-core.uninitialized.Assign)
    thread->state = thread->in_memory ? thread->in_memory : wt_blocked_state(&blocked);
    thread->is_stuck = blocked.uninterruptible && !blocked.io_wait;
    thread->syscall = (int32_t)regs->syscall;
    thread->ip = regs->ip;
    /* Wine's stack is the same for all of a call's callers, so the Windows one tells them apart. */
    thread->sp = regs->sp + left_windows_sp(task, regs->sp);
    enum wt_call_kind call = wt_call_kind(regs->syscall);
    thread->descriptor = descriptor_waited_on(regs, call);
    thread->awaits_any = thread->descriptor < 0 && call == WT_CALL_POLLS;
    if (regs->syscall >= 0) /* what it has read in calls is no fault's */
        thread->placed_bytes = thread->read_bytes;
    thread->has_blocked_in_fault |= thread->state == WT_CAUSE_PAGE_FAULT;
    send_blocked_stack(thread, now);
}

static __noinline void switch_out(struct wt_capture *capture, struct task_struct *task,
                                  bool preempted, const struct task_struct *next, uint64_t now)
{
    uint32_t tid = (uint32_t)task->pid;
    struct wt_thread *thread = thread_of(tid);
    if (!thread)
        return;
    struct user_regs regs = user_regs_of(task);
    settle(capture, thread, task, now);
    bool is_stale = now - thread->useful_ns > FOLLOW_FOR_NS &&
                    target_index(capture, thread->tgid) == NOT_A_TARGET;
    if (task->__state & TASK_DEAD || is_stale) {
        wt_report_current_thread(now, false);
        forget_thread(capture, tid);
        return;
    }
    report_if_due(thread, task, now);
    thread->cpu = bpf_get_smp_processor_id();
    thread->wakers_file = 0;
    const struct throttle *throttle = watch_throttle(task, now);
    if (throttle) {
        thread->cfs_rq = throttle->cfs_rq;
        thread->throttled_clock_ns = throttle->clock_ns;
    }
    if (!preempted && task->__state) {
        block(thread, task, &regs, now);
        return;
    }
    thread->state = WT_CAUSE_RUN_QUEUE;
    describe_task(&thread->successor, capture, next);
}

static __always_inline void send_runs(struct wt_capture *capture, const struct wt_thread *thread,
                                      uint32_t tid, const struct cpu_history *cpu)
{
    struct wt_runs_message *message =
        reserve_context(capture, WT_MESSAGE_RUNS, tid, sizeof *message);
    if (!message)
        return;
    __builtin_memcpy(message->runs, cpu->runs, sizeof message->runs);
    message->successor = thread->successor;
    if (thread->state != WT_CAUSE_RUN_QUEUE || thread->cpu == bpf_get_smp_processor_id())
        message->successor.tid = 0;
    submit(capture, message, sizeof *message);
}

static __always_inline void send_file(const struct wt_thread *thread,
                                      const struct task_struct *task)
{
    uint64_t file = thread->wakers_file;
    if (!file && thread->syscall >= 0 && thread->descriptor >= 0 &&
        thread->state != WT_CAUSE_RUN_QUEUE)
        file = file_of(task, (uint64_t)thread->descriptor);
    if (file)
        wt_send_file(WT_MESSAGE_FILE, (uint32_t)task->pid, file, thread->wakers_file != 0);
}

struct stretch {
    uint64_t start_ns, ready_ns, end_ns, throttled_ns;
};

static __always_inline void send_stretch(struct wt_capture *capture, const struct wt_thread *thread,
                                         const struct task_struct *task,
                                         const struct stretch *stretch)
{
    struct wt_stretch_message *message =
        reserve_context(capture, WT_MESSAGE_STRETCH, (uint32_t)task->pid, sizeof *message);
    if (!message)
        return;
    describe_task(&message->task, capture, task);
    message->start_ns = thread->version > 1 ? stretch->start_ns : 0;
    message->end_ns = stretch->end_ns;
    message->throttled_ns = stretch->throttled_ns;
    message->ip = thread->ip;
    message->sp = thread->sp;
    message->state = thread->state;
    message->awaits_any = thread->awaits_any;
    message->syscall = thread->syscall;
    message->woken = thread->woken;
    message->woken.time_ns = stretch->ready_ns;
    submit(capture, message, sizeof *message);
}

static __noinline void switch_in(struct wt_capture *capture, const struct task_struct *task,
                                 const struct cpu_history *cpu, uint64_t now)
{
    uint32_t tid = (uint32_t)task->pid;
    struct wt_thread *thread = thread_of(tid);
    if (!thread)
        return;
    uint64_t length = end_stretch(thread, now), ready = length;
    /* A wake-up can come before the thread has quite left its CPU. */
    if (thread->state != WT_CAUSE_RUN_QUEUE)
        ready = thread->woken.time_ns ? min_u64(growth(thread->woken.time_ns, now), length) : 0;
    struct stretch stretch = {now - length, now - ready, now,
                              throttled_part(thread, task, ready, now)};
    if (thread->woken.waker.tid)
        thread->state = wt_state_once_woken(thread->state, thread->is_stuck, thread->woken.ending);
    charge(thread, WT_CAUSE_CPU_THROTTLED, stretch.throttled_ns);
    charge(thread, WT_CAUSE_RUN_QUEUE, ready - stretch.throttled_ns);
    charge(thread, thread->state, length - ready);
    if (length >= WT_BRIEF_NS ||
        (length && within_ration(&thread->brief_stretches_ns, now, WT_MS / 2, WT_SECOND / 10))) {
        if (ready - stretch.throttled_ns >= NOTABLE_NS)
            send_runs(capture, thread, tid, cpu);
        send_file(thread, task);
        send_stretch(capture, thread, task, &stretch);
    }
    thread->state = WT_CAUSE_ON_CPU;
    thread->steal_ns = steal_clock(task);
    thread->woken.time_ns = thread->woken.ending = thread->woken.waker.tid = 0;
}

/* This runs at every context switch of the machine. */
SEC("tp_btf/sched_switch")
int on_switch(const uint64_t *arguments)
{
    struct task_struct *previous = (struct task_struct *)arguments[1];
    struct task_struct *next = (struct task_struct *)arguments[2];
    struct wt_capture *capture = the_capture();
    struct cpu_history *cpu = bpf_map_lookup_elem(&wt_cpus, &(uint32_t){0});
    if (!capture || !cpu)
        return 0;
    note_run(capture, cpu, previous);
    bool leaves = is_watched(capture, (uint32_t)previous->pid, (uint32_t)previous->tgid);
    bool comes = is_watched(capture, (uint32_t)next->pid, (uint32_t)next->tgid);
    if (!leaves && !comes)
        return 0;
    uint64_t now = target_now(capture);
    if (leaves)
        switch_out(capture, previous, arguments[0] & 1, next, now);
    if (comes)
        switch_in(capture, next, cpu, now);
    return 0;
}
