/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * The file behind page faults, from the kernel's software perf events at the end of each major
 * fault and of one minor fault in many. A hook on every fault would slow every process by a fifth,
 * so the time in faults comes from the scheduler and the tick, and their number from the task's
 * counters.
 */
#include <linux/bpf_perf_event.h>

#include "bpf/kernel/thread.h"

/* After more minor faults than this, most of the time since the last one is not this one's. */
#define MANY_UNSEEN (8ULL * WT_MINOR_FAULT_PERIOD)

WT_MAP(wt_files, HASH, WT_MAX_FILES, struct wt_file_key, struct wt_file_faults, 0);

struct found {
    struct wt_file_key key;
    const unsigned char *name;
    uint64_t size, file;
};

static long note_file(struct task_struct *task, struct vm_area_struct *area, struct found *found)
{
    (void)task;
    const struct file *file = area->vm_file;
    if (file) {
        found->file = (uint64_t)BPF_CORE_READ(area, vm_file);
        found->key.ino = file->f_inode->i_ino;
        found->key.dev = file->f_inode->i_sb->s_dev;
        found->size = (uint64_t)file->f_inode->i_size;
        found->name = BPF_CORE_READ(file, f_path.dentry, d_name.name);
    }
    return 0;
}

static __always_inline struct wt_file_faults *faults_of(const struct found *found)
{
    struct wt_file_faults *faults = bpf_map_lookup_elem(&wt_files, &found->key);
    if (faults)
        return faults;
    struct wt_file_faults fresh = {.size = found->size};
    if (found->name)
        bpf_probe_read_kernel_str(fresh.name, sizeof fresh.name, found->name);
    return add_to_map(&wt_files, &found->key, &fresh);
}

/* This fault's file gets all of the thread's time in faults since the last one that we saw. */
static __always_inline int end_fault(uint64_t address, bool major)
{
    struct wt_capture *capture = the_capture();
    struct wt_thread *thread = current_thread(capture);
    if (!capture || !thread)
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();
    struct found found = {.key.process = target_index(capture, (uint32_t)task->tgid)};
    if (bpf_find_vma(task, address, note_file, &found, 0))
        return 0;
    settle(capture, thread, task, target_now(capture));
    uint64_t fault_ns = growth(thread->placed_fault_ns, thread->state_ns[WT_CAUSE_PAGE_FAULT]);
    if (thread->minor_faults - thread->placed_minor > MANY_UNSEEN)
        fault_ns = 0;
    thread->placed_minor = thread->minor_faults;
    if (major && !found.file) { /* anonymous memory that was not in RAM */
        thread->state_ns[WT_CAUSE_PAGE_FAULT] -= fault_ns;
        thread->state_ns[WT_CAUSE_SWAP] += fault_ns;
    }
    if (major && thread->has_blocked_in_fault)
        wt_send_file(WT_MESSAGE_FAULT, (uint32_t)task->pid, found.file, false);
    uint64_t disk_bytes = growth(thread->placed_bytes, thread->read_bytes);
    thread->placed_fault_ns = thread->state_ns[WT_CAUSE_PAGE_FAULT];
    thread->placed_bytes = thread->read_bytes;
    thread->has_blocked_in_fault = false;
    struct wt_file_faults *faults = found.key.process == NOT_A_TARGET ? NULL : faults_of(&found);
    if (!faults)
        return 0;
    __sync_fetch_and_add(major ? &faults->major : &faults->minor,
                         major ? 1 : WT_MINOR_FAULT_PERIOD);
    __sync_fetch_and_add(&faults->fault_ns, fault_ns);
    __sync_fetch_and_add(&faults->disk_bytes, disk_bytes);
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
