#include "loader/probes/programs.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <seccomp.h>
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

/* From 1.3 libbpf attaches USDT probes as multi-uprobe links where the kernel has those. Until a
 * fix in Linux 6.10 such a link fires on only one thread of its process, and libbpf 1.3.0 and the
 * first releases of 1.4 do not test for that. libbpf has no switch, but decides once, at the first
 * load, by trying to make a link. So that load runs on a thread of its own, which may make none. */
static void *load_without_multi_links(void *object)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int error = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(bpf), 1,
                                 SCMP_A0_32(SCMP_CMP_EQ, BPF_LINK_CREATE, 0));
    error = error ? error : seccomp_load(filter);
    seccomp_release(filter);
    return GINT_TO_POINTER(error ? error : bpf_object__load(object));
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
    bool picks_links_blindly =
        libbpf_major_version() == 1 && libbpf_minor_version() >= 3 && libbpf_minor_version() <= 4;
    return picks_links_blindly ? GPOINTER_TO_INT(g_thread_join(
                                     g_thread_new("wt-load", load_without_multi_links, object)))
                               : bpf_object__load(object);
}

/* A program that only calls a helper which copies 0 bytes. */
static bool can_call(enum bpf_func_id helper)
{
    const struct bpf_insn program[] = {
        {.code = BPF_ALU64 | BPF_MOV | BPF_X, .dst_reg = BPF_REG_1, .src_reg = BPF_REG_10},
        {.code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_1, .imm = -8},
        {.code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_2},
        {.code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_3},
        {.code = BPF_JMP | BPF_CALL, .imm = (int32_t)helper},
        {.code = BPF_JMP | BPF_EXIT},
    };
    int fd = bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "GPL", program, G_N_ELEMENTS(program), NULL);
    return fd >= 0 && !close(fd);
}

/* Lockdown for confidentiality hides the helpers that read the kernel, so a load fails with EINVAL.
 * The verifier is asked, since securityfs is often not mounted in a container. */
bool wt_kernel_is_locked_down(void)
{
    return can_call(BPF_FUNC_probe_read_user) && !can_call(BPF_FUNC_probe_read_kernel);
}
