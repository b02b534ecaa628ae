/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * sched_switch: why each of the target's threads left the CPU, and for how long.
 */
#include "bpf/kernel/blocked.h"
#include "bpf/kernel/stack.h"
#include "bpf/kernel/thread.h"

#define LONG_NS 5000000ULL        /* a stretch that is sent by itself */
#define LONG_IDLE_NS 100000000ULL /* the same for a worker that has nothing to do */
#define NOTABLE_WAIT_NS 50000ULL  /* a shorter wait to run is the cost of waking up */
#define STACKS_FOR_WORKERS (WT_MAX_STACKS - WT_MAX_STREAMS)

/* The throttled clock of the target's run queue on one CPU, as last seen there. */
struct throttle {
    uint64_t cfs_rq, clock_ns;
    uint64_t ended_ns, length_ns; /* the last time that it had moved, and by how much */
};

WT_MAP(wt_stacks, HASH, WT_MAX_STACKS, uint32_t, struct wt_raw_stack, 0);
WT_MAP(wt_rivals, HASH, 1024, struct wt_rival_key, struct wt_rival, 0);
WT_MAP(wt_throttles, PERCPU_ARRAY, 1, uint32_t, struct throttle, 0);

static __always_inline bool is_idle(uint32_t state)
{
    return state == WT_STATE_WAIT || state == WT_STATE_SLEEP;
}

/* Taken as the thread leaves: when it returns, another process's memory is still mapped. */
static __always_inline void keep_stack(struct wt_capture *capture, const struct wt_thread *thread,
                                       uint32_t tid, const struct user_regs *regs)
{
    static struct wt_raw_stack empty;
    struct wt_raw_stack *stack = bpf_map_lookup_elem(&wt_stacks, &tid);
    if (!stack) {
        if ((!thread->is_loop && capture->stacks_used >= STACKS_FOR_WORKERS) ||
            bpf_map_update_elem(&wt_stacks, &tid, &empty, BPF_NOEXIST))
            return;
        __sync_fetch_and_add(&capture->stacks_used, 1);
        stack = bpf_map_lookup_elem(&wt_stacks, &tid);
        if (!stack)
            return;
    }
    bool same_place = stack->ip == regs->ip && stack->sp == regs->sp;
    if (thread->is_loop || !is_idle(thread->state) || !same_place)
        copy_stack(stack, regs);
}

static __always_inline const struct throttle *watch_throttle(const struct task_struct *task,
                                                             uint64_t now)
{
    uint32_t zero = 0;
    struct throttle *throttle = bpf_map_lookup_elem(&wt_throttles, &zero);
    if (!throttle || !sees_throttling())
        return NULL;
    uint64_t queue = (uint64_t)BPF_CORE_READ(task, se.cfs_rq);
    uint64_t clock_ns = task->se.cfs_rq->throttled_clock_pelt_time;
    if (queue == throttle->cfs_rq && clock_ns > throttle->clock_ns) {
        throttle->ended_ns = now;
        throttle->length_ns = clock_ns - throttle->clock_ns;
    }
    throttle->cfs_rq = queue;
    throttle->clock_ns = clock_ns;
    return throttle;
}

/* A quota throttles each CPU's queue apart. The thread may have waited on the one that it left
 * or on the one that it runs from now, so take the longer. */
static __always_inline uint64_t throttled_part(const struct wt_thread *thread,
                                               const struct task_struct *task, uint64_t ready,
                                               uint64_t now)
{
    const struct throttle *here = watch_throttle(task, now);
    if (!here)
        return 0;
    if (here->cfs_rq == thread->cfs_rq)
        return least(less(here->clock_ns, thread->throttled_clock_ns), ready);
    const struct cfs_rq *left = (const struct cfs_rq *)thread->cfs_rq;
    uint64_t there =
        less(BPF_CORE_READ(left, throttled_clock_pelt_time), thread->throttled_clock_ns);
    uint64_t since_wake = least(here->length_ns, less(here->ended_ns, now - ready));
    return least(there > since_wake ? there : since_wake, ready);
}

/* How long a thread that had blocked has been ready to run. The kernel adds the wait on this
 * CPU to run_delay only after the tracepoint. */
static __always_inline uint64_t ready_part(const struct wt_thread *thread,
                                           const struct task_struct *task)
{
    if (!sees_run_delay())
        return 0;
    uint64_t queued = task->sched_info.last_queued;
    return less(task->sched_info.run_delay, thread->run_delay_ns) +
           (queued ? less(task->se.cfs_rq->rq->clock, queued) : 0);
}

static __always_inline void forget_thread(struct wt_capture *capture, uint32_t tid, uint64_t now)
{
    wt_report_current_thread(now);
    bpf_map_delete_elem(&wt_threads, &tid);
    if (!bpf_map_delete_elem(&wt_stacks, &tid))
        __sync_fetch_and_add(&capture->stacks_used, ~0ULL);
}

static __always_inline uint32_t state_of_blocked(const struct wt_thread *thread,
                                                 struct task_struct *task,
                                                 const struct user_regs *regs)
{
    struct wt_blocked blocked = {
        .stopped = task->__state & (TASK_STOPPED_OR_TRACED | TASK_FROZEN) ||
                   BPF_CORE_READ_BITFIELD_PROBED(task, frozen),
        .io_wait = BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait),
        .in_fault = thread->in_fault,
        .uninterruptible = task->__state & TASK_UNINTERRUPTIBLE,
        .syscall = regs->syscall,
        .second_argument = regs->second_argument,
        .third_argument = regs->third_argument,
    };
    return wt_blocked_state(&blocked);
}

static __noinline void switch_out(struct wt_capture *capture, struct task_struct *task,
                                  bool preempted, uint64_t successor)
{
    uint32_t tid = (uint32_t)task->pid;
    struct wt_thread *thread = thread_of(tid);
    if (!thread)
        return;
    uint64_t now = target_now(capture);
    struct user_regs regs = user_regs_of(task);
    if (regs.syscall >= 0) /* a fault that ends in a signal has no closing event */
        thread->in_fault = 0;
    settle(capture, thread, task, now);
    if (task->__state & TASK_DEAD) {
        forget_thread(capture, tid, now);
        return;
    }
    report_if_due(thread, now);

    bool ready = preempted || !task->__state;
    thread->state = ready ? WT_STATE_RUN_QUEUE : state_of_blocked(thread, task, &regs);
    thread->successor = successor;
    if (thread->is_loop && thread->state == WT_STATE_WAIT)
        __sync_fetch_and_add(&capture->loop_waits, wt_wait_step(now));
    if (sees_run_delay())
        thread->run_delay_ns = task->sched_info.run_delay;
    const struct throttle *throttle = watch_throttle(task, now);
    if (throttle) {
        thread->cfs_rq = throttle->cfs_rq;
        thread->throttled_clock_ns = throttle->clock_ns;
    }
    keep_stack(capture, thread, tid, &regs);
}

/* Who had the CPU: the task that runs last, or the one that pushed us off a CPU that we left. */
static __always_inline void name_rival(struct wt_ctx_off_cpu *stretch,
                                       const struct wt_thread *thread)
{
    const struct task_struct *rival = (const struct task_struct *)bpf_get_current_task();
    if (!bpf_get_current_pid_tgid() && thread->state == WT_STATE_RUN_QUEUE)
        rival = (const struct task_struct *)thread->successor;
    struct wt_rival_key key = {.tgid = (uint32_t)BPF_CORE_READ(rival, tgid)};
    if (!key.tgid)
        return;
    bpf_core_read_str(key.comm, sizeof key.comm, &rival->comm);
    stretch->rival_pid = key.tgid;
    __builtin_memcpy(stretch->rival, key.comm, WT_COMM);

    struct wt_rival none = {0};
    bpf_map_update_elem(&wt_rivals, &key, &none, BPF_NOEXIST);
    struct wt_rival *sum = bpf_map_lookup_elem(&wt_rivals, &key);
    if (sum)
        __sync_fetch_and_add(thread->is_loop ? &sum->loop_ns : &sum->others_ns,
                             stretch->run_queue_ns);
}

static __always_inline void send_stretch(struct wt_capture *capture, const struct wt_thread *thread,
                                         const struct wt_ctx_off_cpu *stretch)
{
    uint64_t length = stretch->end_ns - stretch->start_ns;
    bool idle = is_idle(thread->state) && stretch->run_queue_ns + stretch->throttled_ns < LONG_NS;
    if (length < (idle && !thread->is_loop ? LONG_IDLE_NS : LONG_NS))
        return;
    if (!thread->is_loop && !may_send_worker_stack(capture, stretch->end_ns)) {
        __sync_fetch_and_add(&capture->context_lost, 1);
        return;
    }
    struct wt_off_cpu_message *message =
        reserve_context(capture, WT_MESSAGE_OFF_CPU, sizeof *message);
    if (!message)
        return;
    message->stretch = *stretch;
    const struct wt_raw_stack *stack = bpf_map_lookup_elem(&wt_stacks, &stretch->tid);
    if (!stack || bpf_probe_read_kernel(&message->stack, sizeof *stack, stack))
        message->stack.ip = 0;
    submit(capture, message, sizeof *message);
}

static __noinline void switch_in(struct wt_capture *capture, const struct task_struct *task)
{
    struct wt_thread *thread = thread_of((uint32_t)task->pid);
    if (!thread)
        return;
    uint64_t now = target_now(capture), waited;
    if (thread->is_loop && thread->state == WT_STATE_WAIT)
        __sync_fetch_and_add(&capture->loop_waits, -wt_wait_step(now));
    uint64_t length = end_stretch(capture, thread, now, &waited);
    uint64_t ready =
        thread->state == WT_STATE_RUN_QUEUE ? length : least(ready_part(thread, task), length);
    struct wt_ctx_off_cpu stretch = {
        .start_ns = now - length,
        .end_ns = now,
        .throttled_ns = throttled_part(thread, task, ready, now),
        .tid = (uint32_t)task->pid,
        .state = thread->state,
    };
    stretch.run_queue_ns = ready - stretch.throttled_ns;
    /* Latest first: a wait of the loop's that overlaps this stretch overlaps its end. */
    charge(capture, thread, WT_STATE_THROTTLED, stretch.throttled_ns, &waited);
    charge(capture, thread, WT_STATE_RUN_QUEUE, stretch.run_queue_ns, &waited);
    charge(capture, thread, thread->state, length - ready, &waited);
    if (stretch.run_queue_ns >= NOTABLE_WAIT_NS)
        name_rival(&stretch, thread);
    send_stretch(capture, thread, &stretch);
    thread->state = WT_STATE_ON_CPU;
}

/* This runs at every context switch of the machine: another process pays for two comparisons. */
SEC("tp_btf/sched_switch")
int on_switch(const uint64_t *arguments)
{
    struct task_struct *previous = (struct task_struct *)arguments[1];
    struct task_struct *next = (struct task_struct *)arguments[2];
    struct wt_capture *capture = the_capture();
    if (!capture || !capture->tgid)
        return 0;
    if ((uint32_t)previous->tgid == capture->tgid)
        switch_out(capture, previous, arguments[0] & 1, (uint64_t)next);
    if ((uint32_t)next->tgid == capture->tgid)
        switch_in(capture, next);
    return 0;
}
