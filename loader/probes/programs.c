#include "loader/probes/programs.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "loader/say.h"

#define DETACH_THREADS 16

static int print_warning(enum libbpf_print_level level, const char *format, va_list arguments)
{
    return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, arguments);
}

static bool has_capability(unsigned number)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    return !syscall(SYS_capget, &header, sets) && sets[number / 32].effective >> number % 32 & 1;
}

int wt_programs_check(bool verbose)
{
    libbpf_set_print(verbose ? print_warning : NULL);
    bool bpf = has_capability(CAP_BPF), perfmon = has_capability(CAP_PERFMON);
    if (!has_capability(CAP_SYS_ADMIN) && !(bpf && perfmon))
        return wt_fail("no permission to trace: %s missing; run it with sudo, or see CAPABILITIES "
                       "in `man wtrace-bpf`",
                       bpf       ? "CAP_PERFMON is"
                       : perfmon ? "CAP_BPF is"
                                 : "CAP_BPF and CAP_PERFMON are");
    if (access("/sys/bus/event_source/devices/uprobe/type", R_OK))
        return wt_fail("this kernel offers no uprobes; mount /sys, or boot one that has "
                       "CONFIG_UPROBE_EVENTS");
    return 0;
}

static int explain_refusal(int error, uint32_t ring_kib)
{
    struct utsname kernel;
    uname(&kernel);
    if (error == EPERM || error == EACCES)
        return wt_fail("the kernel refuses BPF to this process; run the tracer on the host, "
                       "outside any user namespace or seccomp filter");
    if (error == ENOMEM)
        return wt_fail("no memory for a ring buffer of %u KiB; lower --ring-kib", ring_kib);
    return wt_fail("Linux %s has no BPF ring buffer (%s); boot Linux 6.1 or later with "
                   "CONFIG_BPF_SYSCALL",
                   kernel.release, strerror(error));
}

int wt_programs_open(struct wt_programs *programs, const struct wt_target *target,
                     uint32_t ring_kib)
{
    LIBBPF_OPTS(bpf_map_create_opts, mappable, .map_flags = BPF_F_MMAPABLE);
    uint32_t page = (uint32_t)sysconf(_SC_PAGESIZE);
    uint32_t ring_bytes = ring_kib * 1024 < page ? page : ring_kib * 1024;
    *programs = (struct wt_programs){-1, -1, -1, NULL};
    programs->ring_fd = bpf_map_create(BPF_MAP_TYPE_RINGBUF, "wt_ring", 0, 0, ring_bytes, NULL);
    if (programs->ring_fd < 0)
        return explain_refusal(errno, ring_kib);
    programs->capture_fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "wt_capture", sizeof(uint32_t),
                                          sizeof(struct wt_capture), 1, &mappable);
    programs->threads_fd = bpf_map_create(BPF_MAP_TYPE_HASH, "wt_threads", sizeof(uint32_t),
                                          sizeof(struct wt_thread), WT_MAX_THREADS, NULL);
    if (programs->capture_fd < 0 || programs->threads_fd < 0)
        return explain_refusal(errno, ring_kib);
    struct wt_capture *capture =
        mmap(NULL, sizeof *capture, PROT_READ | PROT_WRITE, MAP_SHARED, programs->capture_fd, 0);
    if (capture == MAP_FAILED)
        return explain_refusal(errno, ring_kib);
    capture->own_tgid = target->own_pid;
    capture->pid_ns_dev = target->pid_ns_dev;
    capture->pid_ns_ino = target->pid_ns_ino;
    capture->clock_offset_ns = target->clock_offset_ns;
    capture->ring_bytes = ring_bytes;
    programs->capture = capture;
    return 0;
}

void wt_programs_close(struct wt_programs *programs)
{
    if (programs->capture)
        munmap((void *)programs->capture, sizeof *programs->capture);
    close(programs->ring_fd);
    close(programs->capture_fd);
    close(programs->threads_fd);
}

static int share_map(struct bpf_object *object, const char *name, int fd)
{
    return bpf_map__reuse_fd(bpf_object__find_map_by_name(object, name), fd);
}

int wt_programs_load(const struct wt_programs *programs, struct bpf_object *object)
{
    struct bpf_program *program;
    bpf_object__for_each_program(program, object)
    {
        if (bpf_program__type(program) == BPF_PROG_TYPE_KPROBE)
            bpf_program__set_flags(program, BPF_F_SLEEPABLE);
    }
    if (share_map(object, "wt_ring", programs->ring_fd) ||
        share_map(object, "wt_capture", programs->capture_fd) ||
        share_map(object, "wt_threads", programs->threads_fd))
        return -errno;
    return bpf_object__load(object);
}

int wt_links_add(struct wt_links *links, struct bpf_link *link)
{
    if (!link)
        return errno ? -errno : -EINVAL;
    links->all = wt_need(reallocarray(links->all, links->count + 1, sizeof(struct bpf_link *)));
    links->all[links->count++] = link;
    return 0;
}

struct detaching {
    struct wt_links *links;
    atomic_size_t next;
};

static void *detach_some(void *shared)
{
    struct detaching *work = shared;
    for (size_t i; (i = work->next++) < work->links->count;)
        bpf_link__destroy(work->links->all[work->links->count - 1 - i]);
    return NULL;
}

void wt_links_detach(struct wt_links *links)
{
    struct detaching work = {links, 0};
    pthread_t threads[DETACH_THREADS];
    size_t started = 0;
    while (started < DETACH_THREADS && started + 1 < links->count &&
           !pthread_create(&threads[started], NULL, detach_some, &work))
        started++;
    detach_some(&work);
    while (started)
        pthread_join(threads[--started], NULL);
    free(links->all);
    *links = (struct wt_links){0};
}
