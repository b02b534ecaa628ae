/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Which threads are watched, and each one's account: every nanosecond goes to one state, and is
 * summed here in the kernel.
 */
#ifndef WT_BPF_KERNEL_THREAD_H
#define WT_BPF_KERNEL_THREAD_H

#include "bpf/kernel/task.h"

#define REPORT_EVERY_NS WT_SECOND
#define NOTABLE_STEAL_NS (500 * WT_US)
#define NOT_A_TARGET WT_MAX_PROCESSES

/* In report.bpf.c. Sends what the running thread has added to its account. */
int wt_report_current_thread(uint64_t now, uint32_t oom_killed);

/* In file.bpf.c. `kind` is WT_MESSAGE_FILE or WT_MESSAGE_FAULT. */
int wt_send_file(uint32_t kind, uint32_t tid, uint64_t address, uint32_t is_the_peers);

/* The process's index, or NOT_A_TARGET. */
static __always_inline uint32_t target_index(const struct wt_capture *capture, uint32_t tgid)
{
    for (uint32_t attempt = 0; tgid && attempt < 2; attempt++) {
        uint32_t entry = capture->targets[wt_target_slot(tgid, attempt)];
        if (entry >> 8 == tgid)
            return entry % WT_MAX_PROCESSES;
    }
    return NOT_A_TARGET;
}

/* This is all that another process pays for at a switch or a wake-up. */
static __always_inline bool is_watched(const struct wt_capture *capture, uint32_t tid,
                                       uint32_t tgid)
{
    return tid && (target_index(capture, tgid) != NOT_A_TARGET ||
                   capture->followed[tid % WT_ID_SLOTS] == tid);
}

/* The running thread, or NULL if it is not watched. */
static __always_inline struct wt_thread *current_thread(const struct wt_capture *capture)
{
    uint64_t ids = bpf_get_current_pid_tgid();
    return capture && is_watched(capture, (uint32_t)ids, (uint32_t)(ids >> 32))
               ? thread_of((uint32_t)ids)
               : NULL;
}

static __always_inline void forget_thread(struct wt_capture *capture, uint32_t tid)
{
    if (capture->followed[tid % WT_ID_SLOTS] == tid)
        capture->followed[tid % WT_ID_SLOTS] = 0;
    bpf_map_delete_elem(&wt_threads, &tid);
}

/* Watches a thread of another process, in place of whichever had its slot. */
static __always_inline struct wt_thread *follow(struct wt_capture *capture, uint32_t tid,
                                                uint32_t hops, uint64_t now)
{
    uint32_t before = capture->followed[tid % WT_ID_SLOTS];
    if (before && before != tid)
        forget_thread(capture, before);
    struct wt_thread *thread = thread_of(tid);
    if (!thread)
        return NULL;
    if (before != tid || hops < thread->hops)
        thread->hops = hops;
    thread->useful_ns = now;
    capture->followed[tid % WT_ID_SLOTS] = tid;
    return thread;
}

static __always_inline void charge(struct wt_thread *thread, uint64_t state, uint64_t ns)
{
    barrier_var(state);
    if (state < WT_N_CAUSES)
        thread->state_ns[state] += ns;
}

/* Ends the thread's stretch at `now`, and returns its length. */
static __always_inline uint64_t end_stretch(struct wt_thread *thread, uint64_t now)
{
    uint64_t length = thread->since_ns ? growth(thread->since_ns, now) : 0;
    if (!thread->since_ns)
        thread->watched_ns = now;
    thread->since_ns = now;
    thread->version++;
    return length;
}

static __always_inline uint64_t steal_clock(const struct task_struct *task)
{
    return sees_steal() ? task->se.cfs_rq->rq->prev_steal_time_rq + 1 : 0;
}

/* The kernel learns of stolen time only afterwards, so it is moved from the time on the CPU. */
static __always_inline void take_steal(struct wt_capture *capture, struct wt_thread *thread,
                                       const struct task_struct *task, uint64_t now)
{
    uint64_t clock_ns = steal_clock(task);
    uint64_t stolen = thread->steal_ns ? min_u64(growth(thread->steal_ns, clock_ns),
                                                 thread->state_ns[WT_CAUSE_ON_CPU])
                                       : 0;
    thread->steal_ns = clock_ns;
    thread->state_ns[WT_CAUSE_ON_CPU] -= stolen;
    thread->state_ns[WT_CAUSE_STEAL] += stolen;
    if (stolen < NOTABLE_STEAL_NS)
        return;
    struct wt_stretch_message *message =
        reserve_context(capture, WT_MESSAGE_STRETCH, (uint32_t)task->pid, sizeof *message);
    if (!message)
        return;
    __builtin_memset(&message->task, 0, sizeof *message - sizeof message->head);
    describe_task(&message->task, capture, task);
    message->start_ns = now - stolen;
    message->end_ns = message->woken.time_ns = now;
    message->state = WT_CAUSE_STEAL;
    message->syscall = -1;
    submit(capture, message, sizeof *message);
}

/* Adds to a process's total how far a thread's counter has moved. `seen` is 1 more
 * than the counter, so that 0 is "not read yet". */
static __always_inline void pass_on(uint64_t *total, uint64_t *seen, uint64_t count)
{
    uint64_t more = *seen ? growth(*seen, count + 1) : 0;
    *seen = count + 1;
    if (total && more)
        __sync_fetch_and_add(total, more);
}

/* Global, so that it is verified once. */
__weak __noinline int wt_count_faults(uint32_t tid, uint64_t major, uint64_t minor,
                                      uint64_t read_bytes)
{
    struct wt_capture *capture = the_capture();
    struct wt_thread *thread = bpf_map_lookup_elem(&wt_threads, &tid);
    if (!capture || !thread)
        return 0;
    uint32_t index = target_index(capture, thread->tgid);
    struct wt_process *process = index == NOT_A_TARGET ? NULL : process_at(capture, index);
    if (!thread->minor_faults) {
        thread->placed_minor = minor + 1;
        thread->placed_bytes = read_bytes + 1;
    }
    pass_on(process ? &process->major_faults : NULL, &thread->major_faults, major);
    pass_on(process ? &process->minor_faults : NULL, &thread->minor_faults, minor);
    pass_on(process ? &process->disk_bytes : NULL, &thread->read_bytes, read_bytes);
    return 0;
}

/* Brings a running thread's account up to `now`. A fault counts as the least that one takes, and
 * samples add what that leaves out. */
static __always_inline void settle(struct wt_capture *capture, struct wt_thread *thread,
                                   const struct task_struct *task, uint64_t now)
{
    uint64_t length = end_stretch(thread, now), minor_faults = thread->minor_faults;
    uint64_t read_bytes = sees_disk_bytes() ? task->ioac.read_bytes : 0;
    thread->tgid = (uint32_t)task->tgid;
    if (task->maj_flt + task->min_flt + read_bytes + 3 !=
        thread->major_faults + minor_faults + thread->read_bytes) {
        wt_count_faults((uint32_t)task->pid, task->maj_flt, task->min_flt, read_bytes);
        uint64_t ns =
            minor_faults
                ? min_u64((thread->minor_faults - minor_faults) * capture->least_fault_ns, length)
                : 0;
        thread->fault_debt_ns += ns;
        thread->counted_fault_ns = min_u64(thread->counted_fault_ns + ns, 16ULL * WT_SAMPLE_NS);
    }
    uint64_t other_ns = growth(thread->fault_debt_ns, length);
    thread->fault_debt_ns -= length - other_ns;
    thread->state_ns[WT_CAUSE_PAGE_FAULT] += length - other_ns;
    charge(thread, thread->in_memory, other_ns);
    take_steal(capture, thread, task, now);
}

/* Between reports the name is kept fresh, for the last one, which the loader makes. */
static __always_inline void report_if_due(struct wt_thread *thread, const struct task_struct *task,
                                          uint64_t now)
{
    if (now - thread->reported_at_ns >= REPORT_EVERY_NS)
        wt_report_current_thread(now, false);
    else
        copy_name(thread->comm, task);
}

#endif
