#include "loader/probes/programs.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "loader/message.h"

#define INITIAL_PID_NS_INO 0xeffffffc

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

int wt_programs_open(struct wt_programs *programs, uint32_t ring_kib)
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
    struct stat space;
    if (!stat("/proc/self/ns/pid", &space) && space.st_ino != INITIAL_PID_NS_INO)
        capture->our_pid_ns_ino = space.st_ino;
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

/* A kernel that is locked down for confidentiality hides helpers, and so refuses with EINVAL. */
bool wt_kernel_is_locked_down(void)
{
    char *modes = NULL;
    bool is_locked = g_file_get_contents("/sys/kernel/security/lockdown", &modes, NULL, NULL) &&
                     strstr(modes, "[confidentiality]");
    g_free(modes);
    return is_locked;
}
