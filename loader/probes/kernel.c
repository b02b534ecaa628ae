#include "loader/probes/kernel.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel.skel.h"
#include "loader/clock.h"

#define MANY_FAULTS 200 /* between two ticks */
#define FAULTS_RECUR_NS (10 * WT_SECOND)

static void note(struct wt_kernel *kernel, uint32_t causes, const char *what, const char *why)
{
    kernel->causes &= ~causes;
    if (kernel->n_notes < WT_MAX_KERNEL_NOTES)
        snprintf(kernel->notes[kernel->n_notes++], sizeof *kernel->notes, "Not watched: %s (%s).",
                 what, why);
}

/* See preempt_count_from_run_queue in wake.bpf.c. From 6.2 to 6.14 it is a member of pcpu_hot. */
static int64_t find_preempt_count(void)
{
    struct btf *btf = btf__load_vmlinux_btf();
    int section_id = btf ? btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC) : -1;
    const struct btf_type *section =
        section_id > 0 ? btf__type_by_id(btf, (uint32_t)section_id) : NULL;
    int64_t count = -1, queue = -1;
    for (int i = 0; section && i < btf_vlen(section); i++) {
        const struct btf_var_secinfo *variable = &btf_var_secinfos(section)[i];
        const char *name = btf__name_by_offset(btf, btf__type_by_id(btf, variable->type)->name_off);
        if (!strcmp(name, "runqueues"))
            queue = variable->offset;
        else if (!strcmp(name, "__preempt_count"))
            count = variable->offset;
        else if (!strcmp(name, "pcpu_hot"))
            count = (int64_t)(variable->offset + sizeof(void *));
    }
    btf__free(btf);
    return count >= 0 && queue >= 0 ? count - queue : 0;
}

/* The best of a few batches, on memory of our own. */
static uint64_t time_a_fault(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), batch = 16, size = 8 * batch * page;
    volatile char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 0;
    uint64_t least_ns = UINT64_MAX;
    for (size_t at = 0; at < size;) {
        uint64_t began_ns = wt_clock_ns(CLOCK_MONOTONIC);
        for (size_t i = 0; i < batch; i++, at += page)
            memory[at] = 1;
        uint64_t ns = (wt_clock_ns(CLOCK_MONOTONIC) - began_ns) / batch;
        least_ns = MIN(least_ns, ns);
    }
    munmap((void *)memory, size);
    return least_ns;
}

static int load(struct wt_kernel *kernel, const struct wt_programs *programs, bool with_events)
{
    kernel->bpf = kernel_bpf__open();
    if (!kernel->bpf)
        return -errno;
    kernel->bpf->rodata->preempt_count_from_run_queue = find_preempt_count();
    struct bpf_program *program;
    bpf_object__for_each_program(program, kernel->bpf->obj)
    {
        bpf_program__set_autoload(program, with_events || bpf_program__type(program) !=
                                                              BPF_PROG_TYPE_PERF_EVENT);
    }
    int error = wt_programs_load(programs, kernel->bpf->obj);
    if (error)
        wt_kernel_unload(kernel);
    return error;
}

/* The scheduler's switch is last, so that no wait is seen without its waker. A kernel without
 * memory cgroups or compaction lacks their tracepoints, and has no such causes either. */
static int attach_tracepoints(const struct kernel_bpf *bpf, struct wt_links *links)
{
    struct bpf_program *program;
    int error = 0;
    bpf_object__for_each_program(program, bpf->obj)
    {
        if (g_str_has_prefix(bpf_program__section_name(program), "raw_tp/"))
            wt_links_add(links, bpf_program__attach(program));
        else if (bpf_program__type(program) == BPF_PROG_TYPE_TRACING &&
                 program != bpf->progs.on_switch && !error)
            error = wt_links_add(links, bpf_program__attach(program));
    }
    return error ? error : wt_links_add(links, bpf_program__attach(bpf->progs.on_switch));
}

/* The programs themselves test for each field; this asks them what they found. */
static void note_missing_fields(struct wt_kernel *kernel)
{
    LIBBPF_OPTS(bpf_test_run_opts, run);
    if (bpf_prog_test_run_opts(bpf_program__fd(kernel->bpf->progs.missing_fields), &run))
        return;
    if (run.retval & WT_LACKS_THROTTLING)
        note(kernel, WT_CAUSE_BIT(CPU_THROTTLED), "CPU quotas",
             "the kernel has no CONFIG_CFS_BANDWIDTH");
    if (run.retval & WT_LACKS_STEAL) /* which is no loss outside a virtual machine */
        kernel->causes &= ~WT_CAUSE_BIT(STEAL);
    if (run.retval & WT_LACKS_DISK_BYTES)
        note(kernel, 0, "bytes from disk", "the kernel has no CONFIG_TASK_IO_ACCOUNTING");
}

/* One event for each CPU, not for each thread: that covers threads born later, and adds nothing
 * to a context switch. */
static int attach_event(const struct bpf_program *program, uint64_t event, uint64_t period,
                        struct wt_links *links)
{
    bool is_tick = event == PERF_COUNT_SW_CPU_CLOCK;
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = event,
        .sample_period = period,
        .disabled = 1,
        .exclude_kernel = !is_tick,
        .exclude_idle = is_tick,
    };
    for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++) {
        int fd = (int)syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd < 0 && errno == ENODEV) /* offline */
            continue;
        if (fd < 0)
            return -errno;
        int error = wt_links_add(links, bpf_program__attach_perf_event(program, fd));
        if (error) {
            close(fd);
            return error;
        }
    }
    return 0;
}

static void attach_events(struct wt_kernel *kernel, struct wt_links *links)
{
    const struct kernel_bpf *bpf = kernel->bpf;
    int error = attach_event(bpf->progs.on_major_done, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 1, links);
    if (error)
        note(kernel, WT_CAUSE_BIT(PAGE_FAULT), "page faults", strerror(-error));
    error = attach_event(bpf->progs.on_tick, PERF_COUNT_SW_CPU_CLOCK, WT_SAMPLE_NS, links);
    if (error)
        note(kernel, 0, "stacks on the CPU", strerror(-error));
}

void wt_kernel_attach(struct wt_kernel *kernel, const struct wt_programs *programs,
                      struct wt_links *links)
{
    *kernel = (struct wt_kernel){.causes = (1U << WT_N_CAUSES) - 1};
    int no_events = load(kernel, programs, true);
    int error = no_events ? load(kernel, programs, false) : 0;
    if (!error)
        error = attach_tracepoints(kernel->bpf, links);
    if (error) {
        note(kernel, ~0U, "the kernel's causes",
             access("/sys/kernel/btf/vmlinux", R_OK) ? "the kernel has no CONFIG_DEBUG_INFO_BTF"
             : wt_kernel_is_locked_down()
                 ? "the kernel is locked down for confidentiality"
                 : "the kernel refuses the scheduler's program; -v shows why");
        wt_links_detach(links);
        wt_kernel_unload(kernel);
        return;
    }
    programs->capture->least_fault_ns = time_a_fault();
    programs->capture->kernel = 1;
    if (no_events) {
        note(kernel, WT_CAUSE_BIT(PAGE_FAULT), "page faults and stacks on the CPU",
             strerror(-no_events));
        return;
    }
    note_missing_fields(kernel);
    attach_events(kernel, links);
}

void wt_kernel_tick(struct wt_kernel *kernel, const struct wt_programs *programs, uint64_t now_ns)
{
    uint64_t faults = 0;
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++)
        faults += programs->capture->processes[i].minor_faults;
    if (kernel->causes & WT_CAUSE_BIT(PAGE_FAULT) && faults > kernel->minor_faults + MANY_FAULTS) {
        if (!kernel->minor_until_ns)
            attach_event(kernel->bpf->progs.on_minor_done, PERF_COUNT_SW_PAGE_FAULTS_MIN,
                         WT_MINOR_FAULT_PERIOD, &kernel->minor_links);
        kernel->minor_until_ns = now_ns + FAULTS_RECUR_NS;
    } else if (kernel->minor_until_ns && now_ns > kernel->minor_until_ns) {
        wt_links_detach(&kernel->minor_links);
        kernel->minor_until_ns = 0;
    }
    kernel->minor_faults = faults;
}

void wt_kernel_unload(struct wt_kernel *kernel)
{
    wt_links_detach(&kernel->minor_links);
    kernel_bpf__destroy(kernel->bpf);
    kernel->bpf = NULL;
}

int wt_kernel_files_fd(const struct wt_kernel *kernel)
{
    return bpf_map__fd(kernel->bpf->maps.wt_files);
}
