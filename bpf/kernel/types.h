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
#define PF_KTHREAD 0x00200000
#define MAX_RT_PRIO 100

enum cgroup_subsys_id {
    memory_cgrp_id
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

/* ---- The scheduler ---- */

struct rq {
    __u64 clock, prev_steal_time_rq;
};

struct cfs_rq {
    struct rq *rq;
    __u64 throttled_clock_pelt_time, throttled_clock_self_time;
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

struct cpumask {
    unsigned long bits[1];
};

/* ---- Files and sockets ---- */

struct qstr {
    const unsigned char *name;
};

struct dentry {
    struct dentry *d_parent;
    struct qstr d_name;
};

struct vfsmount {
    struct dentry *mnt_root;
};

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
};

struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
};

struct super_block {
    __u32 s_dev;
};

struct inode {
    unsigned short i_mode;
    unsigned long i_ino;
    long long i_size;
    struct super_block *i_sb;
};

struct file {
    struct path f_path;
    struct inode *f_inode;
    void *private_data;
};

struct fdtable {
    unsigned int max_fds;
    struct file **fd;
};

struct files_struct {
    struct fdtable *fdt;
};

struct in6_addr {
    __u8 bytes[16];
};

struct sock_common {
    __u32 skc_daddr, skc_rcv_saddr;
    __u16 skc_dport, skc_num;
    unsigned short skc_family;
    struct in6_addr skc_v6_daddr, skc_v6_rcv_saddr;
};

struct socket {
    struct sock *sk;
};

struct unix_address {
    int len;
};

struct unix_sock {
    struct unix_address *addr;
    struct sock *peer;
};

/* ---- Memory ---- */

struct vm_area_struct {
    struct file *vm_file;
};

struct mm_struct {
    unsigned long start_stack;
};

struct page_counter {
    struct {
        long counter;
    } usage;
    unsigned long max, high;
    struct page_counter *parent;
};

struct mem_cgroup {
    struct page_counter memory;
};

struct css_set {
    struct cgroup_subsys_state *subsys[1];
};

/* ---- Tasks ---- */

struct ns_common {
    unsigned int inum;
};

struct pid_namespace {
    struct ns_common ns;
};

struct upid {
    int nr;
    struct pid_namespace *ns;
};

struct pid {
    unsigned int level;
    struct upid numbers[1];
};

struct signal_struct {
    struct mm_struct *oom_mm;
};

struct task_io_accounting {
    __u64 read_bytes;
};

#ifdef __TARGET_ARCH_x86
struct thread_struct {
    unsigned long fsbase, gsbase;
};

struct thread_info {
    unsigned long flags;
};

struct pt_regs___saved {
    unsigned long bp, dx, si, di, orig_ax, ip, sp;
};
#else
struct thread_struct {
    struct {
        unsigned long tp_value;
    } uw;
};

struct thread_info {
    __u64 preempt_count;
};

struct pt_regs___saved {
    __u64 regs[31], sp, pc, orig_x0;
    __s32 syscallno;
};
#endif

struct task_struct {
    struct thread_info thread_info;
    unsigned int __state, flags, policy;
    int pid, tgid, static_prio, nr_cpus_allowed;
    char comm[WT_COMM];
    unsigned int in_iowait : 1;
    unsigned int frozen : 1;
    struct task_struct *group_leader;
    struct pid *thread_pid;
    struct sched_entity se;
    struct task_group *sched_task_group;
    struct task_io_accounting ioac;
    unsigned long min_flt, maj_flt;
    struct cpumask cpus_mask;
    struct mm_struct *mm;
    struct files_struct *files;
    struct signal_struct *signal;
    struct css_set *cgroups;
    struct thread_struct thread;
};

#pragma clang attribute pop

/* Fields that depend on the kernel's configuration. */
static __always_inline bool sees_run_queue(void)
{
    return bpf_core_field_exists(struct sched_entity, cfs_rq);
}

static __always_inline bool sees_throttling(void)
{
    return bpf_core_field_exists(struct cfs_rq, throttled_clock_pelt_time);
}

static __always_inline bool sees_steal(void)
{
    return sees_run_queue() && bpf_core_field_exists(struct rq, prev_steal_time_rq);
}

static __always_inline bool sees_disk_bytes(void)
{
    return bpf_core_field_exists(struct task_io_accounting, read_bytes);
}

#endif
