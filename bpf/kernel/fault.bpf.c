/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Page faults: the time in them, and the file behind them. The kernel's software perf events
 * mark both ends of a fault on every architecture, with no kprobe and no tracefs.
 */
#include <linux/bpf_perf_event.h>

#include "bpf/kernel/thread.h"

#define BRIEF_NS 50000ULL /* a minor fault that is shorter */
#define BRIEF_FILE_EVERY_NS 1000000ULL

WT_MAP(wt_files, HASH, 512, struct wt_file_key, struct wt_file_faults, 0);

struct found {
    struct wt_file_key key;
    const unsigned char *name;
};

static long note_file(struct task_struct *task, struct vm_area_struct *area, struct found *found)
{
    (void)task;
    const struct file *file = area->vm_file;
    if (file) {
        found->key.ino = file->f_inode->i_ino;
        found->key.dev = file->f_inode->i_sb->s_dev;
        found->name = BPF_CORE_READ(file, f_path.dentry, d_name.name);
    }
    return 0;
}

/* With interrupts off, as here, bpf_find_vma() unlocks through an interrupt to its own CPU, which
 * in a virtual machine costs more than a brief fault. So the file of those is sampled. */
static __always_inline struct wt_file_faults *
faults_at(struct wt_thread *thread, struct task_struct *task, uint64_t address, bool brief)
{
    if (brief && thread->since_ns - thread->brief_file_ns < BRIEF_FILE_EVERY_NS)
        return bpf_map_lookup_elem(&wt_files, &thread->brief_file);
    struct found found = {0};
    if (bpf_find_vma(task, address, note_file, &found, 0))
        return NULL;
    if (brief) {
        thread->brief_file = found.key;
        thread->brief_file_ns = thread->since_ns;
    }
    struct wt_file_faults *faults = bpf_map_lookup_elem(&wt_files, &found.key);
    if (faults)
        return faults;
    struct wt_file_faults fresh = {0};
    if (found.name)
        bpf_probe_read_kernel_str(fresh.name, sizeof fresh.name, found.name);
    bpf_map_update_elem(&wt_files, &found.key, &fresh, BPF_NOEXIST);
    return bpf_map_lookup_elem(&wt_files, &found.key);
}

SEC("perf_event")
int on_fault(struct bpf_perf_event_data *event)
{
    (void)event;
    struct wt_capture *capture = capture_if_current();
    struct wt_thread *thread = capture ? thread_of((uint32_t)bpf_get_current_pid_tgid()) : NULL;
    if (!thread)
        return 0;
    thread->in_fault = 0;
    settle(capture, thread, bpf_get_current_task_btf(), target_now(capture));
    thread->in_fault = 1;
    thread->fault_base_ns = thread->state_ns[WT_STATE_FAULT];
    thread->fault_base_bytes = thread->read_bytes;
    return 0;
}

static __always_inline int end_fault(uint64_t address, bool major)
{
    struct wt_capture *capture = capture_if_current();
    struct wt_thread *thread = capture ? thread_of((uint32_t)bpf_get_current_pid_tgid()) : NULL;
    if (!thread || !thread->in_fault)
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();
    settle(capture, thread, task, target_now(capture));
    thread->in_fault = 0;
    __sync_fetch_and_add(major ? &capture->major_faults : &capture->minor_faults, 1);
    uint64_t fault_ns = thread->state_ns[WT_STATE_FAULT] - thread->fault_base_ns;
    struct wt_file_faults *faults = faults_at(thread, task, address, !major && fault_ns < BRIEF_NS);
    if (!faults)
        return 0;
    __sync_fetch_and_add(major ? &faults->major : &faults->minor, 1);
    __sync_fetch_and_add(&faults->fault_ns, fault_ns);
    __sync_fetch_and_add(&faults->disk_bytes, thread->read_bytes - thread->fault_base_bytes);
    return 0;
}

SEC("perf_event")
int on_minor_done(struct bpf_perf_event_data *event)
{
    return end_fault(event->addr, false);
}

SEC("perf_event")
int on_major_done(struct bpf_perf_event_data *event)
{
    return end_fault(event->addr, true);
}
