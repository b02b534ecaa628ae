#include "loader/watch/kernel.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel.skel.h"

#define STATE(name) (1U << WT_STATE_##name)

static void note(struct wt_kernel *kernel, uint32_t states, const char *what, const char *why)
{
    kernel->states &= ~states;
    if (kernel->n_notes < WT_MAX_KERNEL_NOTES)
        snprintf(kernel->notes[kernel->n_notes++], sizeof *kernel->notes, "Not watched: %s (%s).",
                 what, why);
}

static int load(struct wt_kernel *kernel, const struct wt_programs *programs, bool with_events)
{
    kernel->bpf = kernel_bpf__open();
    if (!kernel->bpf)
        return -errno;
    struct bpf_program *program;
    bpf_object__for_each_program(program, kernel->bpf->obj)
    {
        bpf_program__set_autoload(program, with_events || program == kernel->bpf->progs.on_switch);
    }
    int error = wt_programs_load(programs, kernel->bpf->obj);
    if (error)
        wt_kernel_unload(kernel);
    return error;
}

/* The programs themselves test for each field; this asks them what they found. */
static void note_missing_fields(struct wt_kernel *kernel)
{
    LIBBPF_OPTS(bpf_test_run_opts, run);
    if (bpf_prog_test_run_opts(bpf_program__fd(kernel->bpf->progs.missing_fields), &run))
        return;
    if (run.retval & WT_LACKS_THROTTLING)
        note(kernel, STATE(THROTTLED), "CPU quotas", "the kernel has no CONFIG_CFS_BANDWIDTH");
    if (run.retval & WT_LACKS_RUN_DELAY)
        note(kernel, 0, "the wait to run after a wake-up",
             "the kernel has no CONFIG_SCHED_INFO or no CONFIG_FAIR_GROUP_SCHED");
    if (run.retval & WT_LACKS_DISK_BYTES)
        note(kernel, 0, "bytes from disk", "the kernel has no CONFIG_TASK_IO_ACCOUNTING");
}

/* One event for each CPU, not for each thread: that covers threads born later, and adds nothing
 * to a context switch. */
static int attach_event(const struct bpf_program *program, uint64_t event, struct wt_links *links)
{
    bool is_tick = event == PERF_COUNT_SW_CPU_CLOCK;
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = event,
        .sample_period = is_tick ? 1000000000 / WT_SAMPLE_HZ : 1,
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
    /* The ends of a fault first, so that no fault is seen to begin and never to end. */
    int error = attach_event(bpf->progs.on_minor_done, PERF_COUNT_SW_PAGE_FAULTS_MIN, links);
    if (!error)
        error = attach_event(bpf->progs.on_major_done, PERF_COUNT_SW_PAGE_FAULTS_MAJ, links);
    if (!error)
        error = attach_event(bpf->progs.on_fault, PERF_COUNT_SW_PAGE_FAULTS, links);
    if (error)
        note(kernel, STATE(FAULT), "page faults", strerror(-error));
    error = attach_event(bpf->progs.on_tick, PERF_COUNT_SW_CPU_CLOCK, links);
    if (error)
        note(kernel, 0, "stacks on the CPU", strerror(-error));
}

void wt_kernel_attach(struct wt_kernel *kernel, const struct wt_programs *programs,
                      struct wt_links *links)
{
    *kernel = (struct wt_kernel){.states = (1U << WT_N_STATES) - 1};
    int no_events = load(kernel, programs, true);
    int error = no_events ? load(kernel, programs, false) : 0;
    if (!error)
        error = wt_links_add(links, bpf_program__attach(kernel->bpf->progs.on_switch));
    if (error) {
        note(kernel, ~0U, "the kernel's causes",
             access("/sys/kernel/btf/vmlinux", R_OK)
                 ? "the kernel has no CONFIG_DEBUG_INFO_BTF"
                 : "the kernel refuses the scheduler's program; -v shows why");
        wt_kernel_unload(kernel);
        return;
    }
    programs->capture->kernel = 1;
    if (no_events) {
        note(kernel, STATE(FAULT), "page faults and stacks on the CPU", strerror(-no_events));
        return;
    }
    note_missing_fields(kernel);
    attach_events(kernel, links);
}

void wt_kernel_unload(struct wt_kernel *kernel)
{
    kernel_bpf__destroy(kernel->bpf);
    kernel->bpf = NULL;
}

bool wt_kernel_parked_stack(const struct wt_kernel *kernel, uint32_t tid,
                            struct wt_raw_stack *stack)
{
    return kernel->bpf &&
           !bpf_map_lookup_elem(bpf_map__fd(kernel->bpf->maps.wt_stacks), &tid, stack);
}

int wt_kernel_rivals_fd(const struct wt_kernel *kernel)
{
    return bpf_map__fd(kernel->bpf->maps.wt_rivals);
}

int wt_kernel_files_fd(const struct wt_kernel *kernel)
{
    return bpf_map__fd(kernel->bpf->maps.wt_files);
}
