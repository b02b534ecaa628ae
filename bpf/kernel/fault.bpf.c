/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Page faults: the time in them, and the file behind them. The kernel's software perf events
 * mark both ends of a fault on every architecture, with no kprobe and no tracefs.
 */
#include <linux/bpf_perf_event.h>

#include "bpf/kernel/thread.h"

#define BRIEF_NS (50 * WT_US) /* a minor fault that is shorter */
#define BRIEF_FILE_EVERY_NS WT_MS

WT_MAP(wt_files, HASH, WT_MAX_FILES, struct wt_file_key, struct wt_file_faults, 0);

struct found {
    struct wt_file_key key;
    const unsigned char *name;
    uint64_t size;
};

static long note_file(struct task_struct *task, struct vm_area_struct *area, struct found *found)
{
    (void)task;
    const struct file *file = area->vm_file;
    if (file) {
        found->key.ino = file->f_inode->i_ino;
        found->key.dev = file->f_inode->i_sb->s_dev;
        found->size = (uint64_t)file->f_inode->i_size;
        found->name = BPF_CORE_READ(file, f_path.dentry, d_name.name);
    }
    return 0;
}

/* With interrupts off, as here, bpf_find_vma() unlocks through an interrupt to its own CPU, which
 * in a virtual machine costs more than a brief fault. So the file of those is sampled. */
static __always_inline struct wt_file_faults *
faults_at(struct wt_thread *thread, struct task_struct *task, uint32_t process, bool brief)
{
    if (brief && thread->since_ns - thread->brief_file_ns < BRIEF_FILE_EVERY_NS)
        return bpf_map_lookup_elem(&wt_files, &thread->brief_file);
    struct found found = {.key.process = process};
    if (bpf_find_vma(task, thread->fault_address, note_file, &found, 0))
        return NULL;
    if (brief) {
        thread->brief_file = found.key;
        thread->brief_file_ns = thread->since_ns;
    }
    struct wt_file_faults *faults = bpf_map_lookup_elem(&wt_files, &found.key);
    if (faults)
        return faults;
    struct wt_file_faults fresh = {.size = found.size};
    if (found.name)
        bpf_probe_read_kernel_str(fresh.name, sizeof fresh.name, found.name);
    return add_to_map(&wt_files, &found.key, &fresh);
}

SEC("perf_event")
int on_fault(struct bpf_perf_event_data *event)
{
    struct wt_capture *capture = the_capture();
    struct wt_thread *thread = current_thread(capture);
    if (!capture || !thread)
        return 0;
    thread->in_fault = 0;
    settle(capture, thread, bpf_get_current_task_btf(), target_now(capture));
    thread->in_fault = 1;
    thread->fault_address = event->addr;
    thread->fault_base_ns = thread->state_ns[WT_CAUSE_PAGE_FAULT];
    thread->fault_base_bytes = thread->read_bytes;
    return 0;
}

static __always_inline int end_fault(bool major)
{
    struct wt_capture *capture = the_capture();
    struct wt_thread *thread = current_thread(capture);
    if (!capture || !thread || !thread->in_fault)
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();
    settle(capture, thread, task, target_now(capture));
    thread->in_fault = 0;
    uint32_t index = target_index(capture, thread->tgid);
    if (index == NOT_A_TARGET)
        return 0;
    struct wt_process *process = process_at(capture, index);
    __sync_fetch_and_add(major ? &process->major_faults : &process->minor_faults, 1);
    uint64_t fault_ns = thread->state_ns[WT_CAUSE_PAGE_FAULT] - thread->fault_base_ns;
    struct wt_file_faults *faults = faults_at(thread, task, index, !major && fault_ns < BRIEF_NS);
    if (!faults)
        return 0;
    if (major && !faults->name[0]) { /* anonymous memory that was not in RAM */
        thread->state_ns[WT_CAUSE_PAGE_FAULT] -= fault_ns;
        thread->state_ns[WT_CAUSE_SWAP] += fault_ns;
    }
    __sync_fetch_and_add(major ? &faults->major : &faults->minor, 1);
    __sync_fetch_and_add(&faults->fault_ns, fault_ns);
    __sync_fetch_and_add(&faults->disk_bytes, thread->read_bytes - thread->fault_base_bytes);
    return 0;
}

SEC("perf_event")
int on_minor_done(void *unused)
{
    (void)unused;
    return end_fault(false);
}

SEC("perf_event")
int on_major_done(void *unused)
{
    (void)unused;
    return end_fault(true);
}
