/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * A thread's account: every nanosecond goes to one state, and is summed here in the kernel.
 */
#ifndef WT_BPF_KERNEL_THREAD_H
#define WT_BPF_KERNEL_THREAD_H

#include "bpf/kernel/types.h"
#include "bpf/kernel/waits.h"

#define REPORT_EVERY_NS 1000000000ULL
#define CGROUP_DEPTH 16

/* NULL unless the running thread is the target's. */
static __always_inline struct wt_capture *capture_if_current(void)
{
    struct wt_capture *capture = the_capture();
    uint32_t tgid = (uint32_t)(bpf_get_current_pid_tgid() >> 32);
    return capture && tgid && tgid == capture->tgid ? capture : NULL;
}

/* `ns` went to `state`, and the loop waited through as much of it as *waited allows. */
static __always_inline void charge(struct wt_capture *capture, struct wt_thread *thread,
                                   uint64_t state, uint64_t ns, uint64_t *waited)
{
    barrier_var(state);
    if (state >= WT_N_STATES)
        return;
    thread->state_ns[state] += ns;
    uint64_t held = least(ns, *waited);
    *waited -= held;
    if (held)
        __sync_fetch_and_add(&capture->held_ns[state], held);
}

/* Ends the thread's stretch at `now`. Returns its length, and in *waited the loop's wait. */
static __always_inline uint64_t end_stretch(const struct wt_capture *capture,
                                            struct wt_thread *thread, uint64_t now,
                                            uint64_t *waited)
{
    uint64_t length = thread->since_ns ? less(now, thread->since_ns) : 0;
    uint64_t clock = wt_wait_clock(capture->loop_waits, now);
    *waited = thread->is_loop ? 0 : wt_waited_between(thread->loop_waited_ns, clock, length);
    thread->loop_waited_ns = clock;
    thread->since_ns = now;
    thread->version++;
    return length;
}

/* Brings a running thread's account up to `now`. */
static __always_inline void settle(struct wt_capture *capture, struct wt_thread *thread,
                                   const struct task_struct *task, uint64_t now)
{
    uint64_t waited, length = end_stretch(capture, thread, now, &waited);
    charge(capture, thread, thread->in_fault ? WT_STATE_FAULT : WT_STATE_ON_CPU, length, &waited);
    if (!sees_disk_bytes())
        return;
    uint64_t read_bytes = task->ioac.read_bytes + 1;
    if (thread->read_bytes && read_bytes > thread->read_bytes)
        __sync_fetch_and_add(&capture->disk_bytes, read_bytes - thread->read_bytes);
    thread->read_bytes = read_bytes;
}

/* The scheduler's own figures serve cgroup v1 and v2 alike, from any namespace. */
static __always_inline void read_limits(struct wt_thread_message *message, struct task_struct *task)
{
    uint32_t mask_bytes = bpf_core_field_size(task->cpus_mask);
    bpf_core_read(message->cpus, (uint32_t)least(mask_bytes, sizeof message->cpus),
                  &task->cpus_mask);
    if (!sees_throttling())
        return;
    struct task_group *group = BPF_CORE_READ(task, sched_task_group);
    for (int depth = 0; group && depth < CGROUP_DEPTH; depth++) {
        uint64_t quota = BPF_CORE_READ(group, cfs_bandwidth.quota);
        uint64_t period = (uint64_t)BPF_CORE_READ(group, cfs_bandwidth.period);
        bool tighter = !message->quota_ns || (quota >> 10) * (message->period_ns >> 10) <
                                                 (message->quota_ns >> 10) * (period >> 10);
        if (quota != ~0ULL && tighter) {
            message->quota_ns = quota;
            message->period_ns = period;
        }
        group = BPF_CORE_READ(group, parent);
    }
}

/* Sends what the running thread has added to its account. Global, so it is verified once. */
__weak __noinline int wt_report_current_thread(uint64_t now)
{
    struct wt_capture *capture = the_capture();
    struct task_struct *task = (struct task_struct *)bpf_get_current_task();
    uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
    struct wt_thread *thread = bpf_map_lookup_elem(&wt_threads, &tid);
    if (!capture || !thread || !capture->on)
        return 0;
    bpf_get_current_comm(thread->comm, sizeof thread->comm);
    thread->reported_at_ns = now;
    struct wt_thread_message *message =
        reserve_context(capture, WT_MESSAGE_THREAD, sizeof *message);
    if (!message)
        return 0;
    __builtin_memset(&message->thread, 0, sizeof *message - sizeof message->head);
    message->thread.time_ns = now;
    message->thread.tid = tid;
    message->thread.is_loop = thread->is_loop;
    __builtin_memcpy(message->thread.comm, thread->comm, WT_COMM);
    for (int state = 0; state < WT_N_STATES; state++) {
        message->thread.state_ns[state] = thread->state_ns[state] - thread->reported_ns[state];
        thread->reported_ns[state] = thread->state_ns[state];
    }
    if (thread->is_loop)
        read_limits(message, task);
    submit(capture, message, sizeof *message);
    return 0;
}

/* Between reports the name is kept fresh, for the last one, which the loader makes. */
static __always_inline void report_if_due(struct wt_thread *thread, uint64_t now)
{
    if (now - thread->reported_at_ns >= REPORT_EVERY_NS)
        wt_report_current_thread(now);
    else
        bpf_get_current_comm(thread->comm, sizeof thread->comm);
}

#endif
