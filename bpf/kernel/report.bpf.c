/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * A thread's report, about once a second: its account, and the limits that it runs under. The
 * kernel's own figures serve cgroup v1 and v2 alike, from any namespace.
 */
#include "bpf/kernel/thread.h"

#define CGROUP_DEPTH 16
#define NO_MEMORY_LIMIT (1ULL << 40) /* pages */

static __always_inline void read_cpu_limits(struct wt_thread_limits *limits,
                                            const struct task_struct *task)
{
    uint32_t mask_bytes = bpf_core_field_size(task->cpus_mask);
    bpf_core_read(limits->cpus, (uint32_t)min_u64(mask_bytes, sizeof limits->cpus),
                  &task->cpus_mask);
    if (!sees_throttling())
        return;
    struct task_group *group = BPF_CORE_READ(task, sched_task_group);
    for (int depth = 0; group && depth < CGROUP_DEPTH; depth++) {
        uint64_t quota = BPF_CORE_READ(group, cfs_bandwidth.quota);
        uint64_t period = (uint64_t)BPF_CORE_READ(group, cfs_bandwidth.period);
        bool tighter = !limits->quota_ns || (quota >> 10) * (limits->period_ns >> 10) <
                                                (limits->quota_ns >> 10) * (period >> 10);
        if (quota != ~0ULL && tighter) {
            limits->quota_ns = quota;
            limits->period_ns = period;
        }
        group = BPF_CORE_READ(group, parent);
    }
}

static __always_inline void read_memory_limit(struct wt_thread_message *message,
                                              const struct task_struct *task)
{
    if (!bpf_core_enum_value_exists(enum cgroup_subsys_id, memory_cgrp_id))
        return;
    uint64_t controller = bpf_core_enum_value(enum cgroup_subsys_id, memory_cgrp_id), group = 0;
    const char *set = (const char *)BPF_CORE_READ(task, cgroups);
    bpf_probe_read_kernel(&group, sizeof group,
                          set + bpf_core_field_offset(struct css_set, subsys) +
                              controller * sizeof group);
    const struct page_counter *counter =
        (const void *)(group + bpf_core_field_offset(struct mem_cgroup, memory));
    uint64_t tightest = NO_MEMORY_LIMIT;
    for (int depth = 0; group && counter && depth < CGROUP_DEPTH; depth++) {
        uint64_t limit = min_u64(BPF_CORE_READ(counter, max), BPF_CORE_READ(counter, high));
        if (limit && limit < tightest) {
            message->memory_limit_pages = tightest = limit;
            bpf_probe_read_kernel(&message->memory_used_pages, sizeof(uint64_t), &counter->usage);
        }
        counter = BPF_CORE_READ(counter, parent);
    }
}

__noinline int wt_report_current_thread(uint64_t now, uint32_t oom_killed)
{
    struct wt_capture *capture = the_capture();
    const struct task_struct *task = (const struct task_struct *)bpf_get_current_task();
    uint64_t ids = bpf_get_current_pid_tgid();
    struct wt_thread *thread = bpf_map_lookup_elem(&wt_threads, &(uint32_t){(uint32_t)ids});
    if (!capture || !thread || !capture->on)
        return 0;
    bpf_get_current_comm(thread->comm, sizeof thread->comm);
    thread->reported_at_ns = now;
    uint32_t process = target_index(capture, (uint32_t)(ids >> 32));
    struct wt_thread_message *message =
        process == NOT_A_TARGET
            ? NULL
            : reserve_context(capture, WT_MESSAGE_THREAD, (uint32_t)ids, sizeof *message);
    if (!message)
        return 0;
    message->time_ns = now;
    message->process = process;
    message->is_loop = thread->is_loop;
    message->oom_killed = oom_killed;
    message->has_limits = thread->is_loop || oom_killed;
    __builtin_memcpy(message->comm, thread->comm, WT_COMM);
    for (int state = 0; state < WT_N_CAUSES; state++) {
        message->state_ns[state] = growth(thread->reported_ns[state], thread->state_ns[state]);
        thread->reported_ns[state] = thread->state_ns[state];
    }
    __builtin_memset(&message->limits, 0, sizeof message->limits);
    message->memory_limit_pages = message->memory_used_pages = 0;
    if (message->has_limits) {
        read_cpu_limits(&message->limits, task);
        read_memory_limit(message, task);
    }
    submit(capture, message, sizeof *message);
    return 0;
}

/* The process still has its cgroup here, which it has left by its last switch. */
SEC("tp_btf/sched_process_exit")
int on_exit(const uint64_t *arguments)
{
    const struct task_struct *task = (const struct task_struct *)arguments[0];
    struct wt_capture *capture = the_capture();
    if (capture && current_thread(capture) && task->signal->oom_mm)
        wt_report_current_thread(target_now(capture), true);
    return 0;
}
