/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * The values of the maps that the BPF programs share with the loader. Stamps are on the target's
 * clock, and thread and process ids are those of the initial pid namespace.
 */
#ifndef WT_BPF_SHARED_H
#define WT_BPF_SHARED_H

#include "format/ctx.h"

#define WT_MAX_LOOPS 64
#define WT_MAX_PROCESSES 64
#define WT_MAX_THREADS 5120
#define WT_ID_SLOTS 1024
#define WT_TARGET_SLOTS 8192
#define WT_MAX_FILES 512
#define WT_MINOR_FAULT_PERIOD 251 /* one in so many has its file looked up */
#define WT_FREE_SLOT 1            /* the id in a loop's slot that the loader has made free again */
#define WT_PLACES 8
#define WT_COMM 16
#define WT_NO_LOOP 0xffff

/* Running totals of one thread, and of its process. */
struct wt_totals {
    uint64_t state_ns[WT_N_CAUSES];
    uint64_t major_faults, minor_faults, disk_bytes;
};

/* One decode loop or renderer. Its slot stands for a file; once it has closed, another loop of its
 * kind can take both. */
struct wt_loop {
    uint64_t id;
    uint64_t last_fired; /* the SDK's number for the latest window or frame */
    uint64_t lost;       /* fired, but not put in the ring */
    uint64_t since_ns;   /* when the open span began */
    uint64_t request;    /* while the state is WTRACE_LOOP_PROMPT */
    uint32_t state;      /* enum wtrace_loop_state */
    uint32_t trace_kind; /* enum wt_trace_kind */
    uint32_t tid;        /* the thread that opened the span */
    uint32_t cookie;     /* of the probe that found it */
    uint64_t rows_us;    /* the loader's: keep the rows of frames this long */
    struct wt_totals at_start, latest;
};

/* A probe's cookie says in which process it is, and in which of the loader's binaries. */
#define WT_COOKIE(process, binary) ((process) << 8 | (binary))
#define WT_COOKIE_PROCESS(cookie) ((cookie) >> 8 & (WT_MAX_PROCESSES - 1))
#define WT_COOKIE_BINARY(cookie) ((cookie)&0xff)

/* A target. */
struct wt_process {
    uint32_t tgid;     /* 0 until a probe has fired, unless the loader knows it */
    uint32_t own_tgid; /* its id in its own pid namespace, and that namespace */
    uint64_t pid_ns_dev, pid_ns_ino;
    uint64_t major_faults, minor_faults, disk_bytes;
};

struct wt_capture {
    /* Read at every context switch of the machine, so no counter shares their cache lines. */
    uint32_t on, kernel;
    uint64_t clock_offset_ns; /* of the target's time namespace */
    uint64_t ring_bytes;
    uint64_t our_pid_ns_ino; /* 0 for the initial namespace */
    uint64_t least_fault_ns; /* what a minor fault takes here, at best */
    uint64_t padding[3];
    uint32_t targets[WT_TARGET_SLOTS]; /* see wt_target_slot() */
    uint32_t followed[WT_ID_SLOTS];    /* threads of other processes, each at tid % WT_ID_SLOTS */

    uint64_t unplaced; /* windows and frames of loops that found no slot */
    uint64_t context_lost, full_maps;
    uint64_t worker_stacks_ns; /* see within_ration() */
    struct wt_process processes[WT_MAX_PROCESSES];
    struct wt_loop loops[WT_MAX_LOOPS];
};

/* `targets` holds tgid << 8 | the process's index, in either of two slots. */
static inline uint32_t wt_target_slot(uint32_t tgid, uint32_t attempt)
{
    return (tgid * 2 + attempt) % WT_TARGET_SLOTS;
}

/* A thread of any process, as the scheduler has it. */
struct wt_task_facts {
    uint32_t tid, tgid;
    uint32_t pid; /* of its process, in the tracer's namespace; 0 if it is outside */
    uint16_t allowed_cpus;
    uint8_t policy, priority;
    char process[WT_COMM], thread[WT_COMM];
};

/* Who ended a wait. */
struct wt_wake_up {
    uint64_t time_ns;
    uint64_t watched_ns; /* since when the waker's own stretches are known */
    uint64_t ending;     /* enum wt_ending; WT_ENDED_UNKNOWN if it was `waker` */
    struct wt_task_facts waker;
};

struct wt_file_key {
    uint64_t ino; /* 0 for anonymous memory */
    uint32_t dev, process;
};

struct wt_file_faults {
    uint64_t major, minor, fault_ns, disk_bytes, size;
    char name[64]; /* for a file that is no longer mapped when the loader looks */
};

struct wt_thread {
    uint64_t since_ns;   /* when `state` began; 0 for a thread not seen running yet */
    uint64_t watched_ns; /* the first of those */
    uint32_t state;
    uint32_t version; /* changes with state_ns */
    uint32_t tgid, is_loop;
    uint32_t hops; /* wake-ups between it and a target; 0 for a target's own */
    uint32_t has_blocked_in_fault;
    uint32_t in_memory; /* WT_CAUSE_RECLAIM or WT_CAUSE_COMPACTION; else WT_CAUSE_ON_CPU, 0 */
    uint32_t cpu;       /* that it last left */
    uint64_t useful_ns; /* when it last woke a thread that is watched */
    uint64_t state_ns[WT_N_CAUSES];
    uint64_t reported_ns[WT_N_CAUSES], reported_at_ns;
    uint64_t steal_ns;   /* its CPU's total, at since_ns */
    uint64_t read_bytes; /* the kernel's count, plus 1 so that 0 is "not read yet" */

    uint64_t major_faults, minor_faults; /* the same */
    uint64_t faults_at_tick;
    uint64_t
        fault_debt_ns; /* of a sample in a fault, what its next time on the CPU is to make up */
    uint64_t counted_fault_ns; /* charged for the number of its faults, and in no sample yet */
    uint64_t totals_read_ns;   /* its account up to then is in a span already */
    uint64_t placed_fault_ns;  /* of its time in faults, what has been put down to a file */
    uint64_t placed_bytes, placed_minor; /* the same for `read_bytes` and `minor_faults` */

    uint64_t return_at,
        return_address; /* on its stack, where a return probe of ours has put another */

    /* While it is off the CPU. */
    uint64_t ip, sp;
    uint64_t wakers_file;        /* it polls, and this is what its waker wrote to */
    int32_t syscall, descriptor; /* the second is -1 unless it waits on one */
    uint32_t awaits_any;         /* see struct wt_stretch_message */
    uint32_t is_stuck;           /* uninterruptible, and not for I/O */
    uint64_t cfs_rq, throttled_clock_ns;
    struct wt_task_facts successor; /* that took its CPU */
    struct wt_wake_up woken;

    uint64_t places[WT_PLACES]; /* where it has blocked with a stack sent; see wt_place() */
    uint64_t stacks_ns, brief_stretches_ns; /* see within_ration() */
    char comm[WT_COMM];
};

/* A number for where a thread blocks. The loader keeps the latest stack of each, in the slot of
 * that number % WT_PLACES. */
static inline uint64_t wt_place(uint64_t ip, uint64_t sp)
{
    return (ip ^ sp << 17) * 0x9e3779b97f4a7c15 >> 32;
}

/* Kernel fields that depend on its configuration. */
enum wt_lack {
    WT_LACKS_THROTTLING = 1,
    WT_LACKS_DISK_BYTES = 2,
    WT_LACKS_STEAL = 4
};

#endif
