/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * The few kernel fields that we read. libbpf finds their offsets in the running kernel's BTF.
 */
#ifndef WT_BPF_KERNEL_TYPES_H
#define WT_BPF_KERNEL_TYPES_H

#include "bpf/maps.h"

#include <bpf/bpf_core_read.h>

#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_STOPPED_OR_TRACED 0xc
#define TASK_DEAD 0x80
#define TASK_FROZEN 0x8000 /* cgroup v1; v2 sets task->frozen */

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct rq {
    __u64 clock;
};

struct cfs_rq {
    struct rq *rq;
    __u64 throttled_clock_pelt_time;
};

struct cfs_bandwidth {
    __s64 period;
    __u64 quota;
};

struct task_group {
    struct task_group *parent;
    struct cfs_bandwidth cfs_bandwidth;
};

struct sched_entity {
    struct cfs_rq *cfs_rq;
};

struct sched_info {
    unsigned long long run_delay, last_queued;
};

struct task_io_accounting {
    __u64 read_bytes;
};

struct cpumask {
    unsigned long bits[1];
};

struct task_struct {
    unsigned int __state;
    int pid, tgid;
    char comm[WT_COMM];
    unsigned int in_iowait : 1;
    unsigned int frozen : 1;
    struct sched_entity se;
    struct sched_info sched_info;
    struct task_group *sched_task_group;
    struct task_io_accounting ioac;
    struct cpumask cpus_mask;
};

struct qstr {
    const unsigned char *name;
};

struct dentry {
    struct qstr d_name;
};

struct path {
    struct dentry *dentry;
};

struct super_block {
    __u32 s_dev;
};

struct inode {
    unsigned long i_ino;
    struct super_block *i_sb;
};

struct file {
    struct path f_path;
    struct inode *f_inode;
};

struct vm_area_struct {
    struct file *vm_file;
};

#ifdef __TARGET_ARCH_x86
struct pt_regs___saved {
    unsigned long bp, dx, si, orig_ax, ip, sp;
};
#else
struct pt_regs___saved {
    __u64 regs[31], sp, pc;
    __s32 syscallno;
};
#endif

#pragma clang attribute pop

/* Fields that depend on the kernel's configuration. */
static __always_inline bool sees_throttling(void)
{
    return bpf_core_field_exists(struct cfs_rq, throttled_clock_pelt_time);
}

static __always_inline bool sees_run_delay(void)
{
    return bpf_core_field_exists(struct sched_info, run_delay) &&
           bpf_core_field_exists(struct sched_entity, cfs_rq);
}

static __always_inline bool sees_disk_bytes(void)
{
    return bpf_core_field_exists(struct task_io_accounting, read_bytes);
}

/* Where a thread left user space. */
struct user_regs {
    uint64_t ip, sp, fp, link;
    int64_t syscall; /* negative after an interrupt or a fault */
    uint64_t second_argument, third_argument;
};

static __always_inline struct user_regs user_regs_of(struct task_struct *task)
{
    const struct pt_regs___saved *saved = (const void *)bpf_task_pt_regs(task);
#ifdef __TARGET_ARCH_x86
    return (struct user_regs){saved->ip, saved->sp, saved->bp, 0, (int64_t)saved->orig_ax,
                              saved->si, saved->dx};
#else
    return (struct user_regs){saved->pc,        saved->sp,      saved->regs[29], saved->regs[30],
                              saved->syscallno, saved->regs[1], saved->regs[2]};
#endif
}

#endif
