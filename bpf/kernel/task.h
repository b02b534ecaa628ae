/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Reading a task: who it is, where it left user space, and its open files.
 */
#ifndef WT_BPF_KERNEL_TASK_H
#define WT_BPF_KERNEL_TASK_H

#include "bpf/kernel/types.h"

#define PID_NS_DEPTH 4

struct user_regs {
    uint64_t ip, sp, fp, link;
    int64_t syscall; /* negative after an interrupt or a fault */
    uint64_t first_argument, second_argument, third_argument;
};

static __always_inline struct user_regs user_regs_of(struct task_struct *task)
{
    const struct pt_regs___saved *saved = (const void *)bpf_task_pt_regs(task);
#ifdef __TARGET_ARCH_x86
    return (struct user_regs){saved->ip, saved->sp, saved->bp, 0, (int64_t)saved->orig_ax,
                              saved->di, saved->si, saved->dx};
#else
    return (struct user_regs){saved->pc,        saved->sp,      saved->regs[29], saved->regs[30],
                              saved->syscallno, saved->orig_x0, saved->regs[1],  saved->regs[2]};
#endif
}

/* Global, so that it is verified once. */
__weak __noinline uint32_t wt_pid_in_namespace(uint64_t address, uint64_t namespace_ino)
{
    const struct pid *pid = (const struct pid *)address;
    uint32_t deepest = BPF_CORE_READ(pid, level);
    for (uint32_t level = 0; level < PID_NS_DEPTH && level <= deepest; level++) {
        const struct upid *number =
            (const void *)(address + bpf_core_field_offset(struct pid, numbers) +
                           (uint64_t)level * bpf_core_type_size(struct upid));
        if (BPF_CORE_READ(number, ns, ns.inum) == namespace_ino)
            return (uint32_t)BPF_CORE_READ(number, nr);
    }
    return 0;
}

/* Plain loads: a helper's call costs as much as the rest of a switch's bookkeeping. */
static __always_inline void copy_name(char to[static WT_COMM], const struct task_struct *task)
{
    const uint64_t *words = (const uint64_t *)task->comm;
    ((uint64_t *)to)[0] = words[0];
    ((uint64_t *)to)[1] = words[1];
}

static __always_inline void describe_task(struct wt_task_facts *facts,
                                          const struct wt_capture *capture,
                                          const struct task_struct *task)
{
    const struct task_struct *leader = task->group_leader;
    facts->tid = (uint32_t)task->pid;
    facts->tgid = facts->pid = (uint32_t)task->tgid;
    if (capture->our_pid_ns_ino)
        facts->pid = wt_pid_in_namespace((uint64_t)BPF_CORE_READ(leader, thread_pid),
                                         capture->our_pid_ns_ino);
    facts->allowed_cpus = (uint16_t)task->nr_cpus_allowed;
    facts->policy = (uint8_t)task->policy;
    facts->priority = (uint8_t)(task->static_prio - MAX_RT_PRIO);
    copy_name(facts->thread, task);
    copy_name(facts->process, leader);
}

/* The address of the struct file, or 0. */
static __always_inline uint64_t file_of(const struct task_struct *task, uint64_t descriptor)
{
    const struct fdtable *table = BPF_CORE_READ(task, files, fdt);
    uint64_t file = 0;
    if ((uint32_t)descriptor < BPF_CORE_READ(table, max_fds))
        bpf_probe_read_kernel(&file, sizeof file, BPF_CORE_READ(table, fd) + (uint32_t)descriptor);
    return file;
}

#endif
