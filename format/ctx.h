/* FILE.ctx: what a capture knows beyond its trace. Little-endian and append-only.
 *
 * After a wt_ctx_header come records: a wt_ctx_head, then `size` bytes. A reader skips a kind
 * that it does not know, ignores bytes past the struct that it knows, takes a struct's missing
 * tail as zeros, and stops at a record that is cut short. So kinds and trailing fields can be
 * added without a new version.
 *
 * Stamps are nanoseconds of the target's CLOCK_MONOTONIC, the clock of the event rows. Thread
 * and process ids are those of the initial pid namespace. Text comes from the target: it is any
 * bytes, and lacks its NUL when it fills its field. A span is written when it ends, so the
 * off-CPU stretches and samples of its thread come before it, and a stack before its first use.
 */
#ifndef WT_FORMAT_CTX_H
#define WT_FORMAT_CTX_H

#include "format/wtrace_abi.h"

#define WT_CTX_MAGIC "WTRACE_CTX\n" /* 12 bytes with its NUL */
#define WT_CTX_VERSION 1
#define WT_COMM 16

struct wt_ctx_header {
    char magic[12];
    uint32_t version;
};

struct wt_ctx_head {
    uint16_t kind, size;
};

/* Name, number and struct. The numbers never change. */
#define WT_CTX_KINDS(X)           \
    X(CAPTURE, 1, capture)        \
    X(TRACE_ID, 2, trace_id)      \
    X(COUNTS, 3, counts)          \
    X(SPAN, 4, span)              \
    X(COMPILE, 5, compile)        \
    X(STACK, 6, stack)            \
    X(OFF_CPU, 7, off_cpu)        \
    X(SAMPLE, 8, sample)          \
    X(THREAD, 9, thread)          \
    X(RIVAL, 10, rival)           \
    X(FAULT_FILE, 11, fault_file) \
    X(LIMITS, 12, limits)         \
    X(HANG, 13, hang)             \
    X(NOTE, 14, note)

#define WT_CTX_ENUM_(NAME, number, name) WT_CTX_##NAME = number,
enum wt_ctx_kind {
    WT_CTX_KINDS(WT_CTX_ENUM_)
};

/* What a thread is doing, as the kernel sees it. The order is part of the format. */
#define WT_STATES(X)                                                            \
    X(ON_CPU, on_cpu)                                                           \
    X(RUN_QUEUE, run_queue)     /* ready, but another thread has the CPU */     \
    X(THROTTLED, cpu_throttled) /* ready, but the cgroup's quota is spent */    \
    X(DISK, disk)               /* waiting for I/O outside a page fault */      \
    X(FAULT, page_fault)        /* in a page fault, on the CPU or off it */     \
    X(MUTEX, mutex)             /* waiting for a mutex */                       \
    X(WAIT, wait)               /* any other futex: condition, barrier, join */ \
    X(SLEEP, sleep)             /* a sleep or any other blocking call */        \
    X(STOPPED, stopped)         /* SIGSTOP, a debugger or the cgroup freezer */ \
    X(GPU, gpu)                 /* blocked in a GPU driver's ioctl */

#define WT_STATE_ENUM_(NAME, name) WT_STATE_##NAME,
enum wt_state {
    WT_STATES(WT_STATE_ENUM_) WT_N_STATES
};

enum wt_trace_kind {
    WT_TRACE_WINDOWS = 1,
    WT_TRACE_ROWS = 2
};

/* The first record. */
struct wt_ctx_capture {
    uint32_t trace_kind;     /* enum wt_trace_kind */
    uint32_t pid;            /* as given to the tracer */
    uint64_t start_ns;       /* when the capture began */
    uint64_t start_unix_ns;  /* the same moment on the wall clock */
    uint64_t slow_us;        /* rows are kept for frames at least this long */
    uint32_t ring_kib;       /* the ring buffer's size */
    uint32_t kernel_states;  /* bit i: enum wt_state i was watched; 0 with --no-kernel */
    uint32_t unknown_fields; /* record fields that the source cannot know: format/window.h */
    uint32_t probe_abi;
    char source[16]; /* "sdk", "llama.cpp", "vulkan-layer" */
    char comm[WT_COMM];
    char tracer_version[16];
    char kernel_release[64];
    char exe[256];
};

/* Names the trace: XXH3-64 of its first 216-byte record, or of its first frame row without the
 * line end. It comes before that record's span. A capture with no record has none. */
struct wt_ctx_trace_id {
    uint64_t hash;
};

enum wt_end {
    WT_END_NOT_YET, /* in the file's last counts: the tracer was killed, or still runs */
    WT_END_SIGNAL,
    WT_END_DURATION,
    WT_END_TARGET_EXIT,
    WT_END_WRITE_ERROR,
    WT_END_EXCERPT /* a flight recorder's file */
};

/* Totals so far; the last in the file holds. fired = written + fast + lost. */
struct wt_ctx_counts {
    uint64_t time_ns;
    uint64_t fired, written;
    uint64_t fast;         /* frames under the threshold */
    uint64_t lost;         /* windows or frames */
    uint64_t context_lost; /* records of other kinds that are missing from this file */
    uint32_t end;          /* enum wt_end */
    uint32_t reserved;
};

/* What the kernel saw during one span. */
struct wt_usage {
    uint64_t self_ns[WT_N_STATES]; /* divides the loop thread's wall time */
    uint64_t held_ns[WT_N_STATES]; /* the other threads, summed, while it was in WT_STATE_WAIT */
    uint64_t major_faults, minor_faults, disk_bytes; /* the whole process */
    uint64_t driver_spin_ns; /* of self_ns[WT_STATE_ON_CPU], sampled inside a GPU driver */
};

enum wt_span_kind {
    WT_SPAN_WINDOW = 1, /* `number` is the record's index in the trace, from 0 */
    WT_SPAN_FRAME = 2,  /* `number` is the frame's; every frame has one, slow or not */
    WT_SPAN_PROMPT = 3  /* from a request's begin to its first window; `number` is `req` */
};

enum wt_span_flag {
    WT_SPAN_IN_TRACE = 1, /* the trace holds its record or rows */
    WT_SPAN_HAS_USAGE = 2
};

struct wt_ctx_span {
    uint16_t kind, flags;
    uint32_t tid;
    uint64_t number, start_ns, end_ns;
    uint64_t declared_us[WTRACE_N_DECLARED]; /* frames only */
    struct wt_usage usage;
};

static inline uint64_t wt_span_ns(const struct wt_ctx_span *span)
{
    return span->end_ns > span->start_ns ? span->end_ns - span->start_ns : 0;
}

struct wt_ctx_compile {
    uint64_t submitted_us, start_us, finish_us, hash, ticket;
    uint32_t tid;
    uint16_t kind, stage; /* enum wtrace_job_kind, enum wtrace_stage */
};

/* Followed by text: a line a frame, innermost first, each "function (library)\n". */
struct wt_ctx_stack {
    uint32_t id; /* not 0, which stands for no stack */
};

/* A long stretch off the CPU: `state` first, and ready to run for its last part. */
struct wt_ctx_off_cpu {
    uint64_t start_ns, end_ns;
    uint64_t run_queue_ns, throttled_ns; /* that last part */
    uint32_t tid, state, stack;
    uint32_t rival_pid; /* who had the CPU, or 0 */
    char rival[WT_COMM];
};

/* A thread found on the CPU during a slow span. */
struct wt_ctx_sample {
    uint64_t time_ns, period_ns;
    uint32_t tid, stack;
};

/* The next three come about once a second, and hold what was added since the last. */
struct wt_ctx_thread {
    uint64_t time_ns;
    uint32_t tid;
    uint32_t is_loop; /* it has ended a window or frame */
    char comm[WT_COMM];
    uint64_t state_ns[WT_N_STATES];
};

/* Who had the CPU while the target's threads were ready to run. */
struct wt_ctx_rival {
    uint64_t time_ns;
    uint64_t loop_ns, others_ns; /* how long it kept a loop thread waiting, and the others */
    uint32_t pid;
    uint32_t own; /* a thread of the target itself */
    char comm[WT_COMM];
};

/* Followed by the path; none for anonymous memory. */
struct wt_ctx_fault_file {
    uint64_t time_ns, major, minor, fault_ns, disk_bytes;
};

/* At the start and on a change. Followed by the CPU affinity as a list, such as "0-3,8". */
struct wt_ctx_limits {
    uint64_t time_ns;
    uint64_t quota_us, period_us; /* the tightest over the cgroup's ancestors; 0 for none */
    uint32_t allowed_cpus, online_cpus;
};

/* A span that had not ended by `time_ns`, long after it should have. */
struct wt_ctx_hang {
    uint64_t start_ns, time_ns;
    uint32_t tid, state, stack;
    uint32_t span_kind;
};

/* Followed by a sentence for the user, such as why a cause was not watched. */
struct wt_ctx_note {
    uint64_t time_ns;
};

#define WT_CTX_PIN_(name, size) \
    _Static_assert(sizeof(struct wt_ctx_##name) == (size), "fields are only ever appended")
WT_CTX_PIN_(capture, 416);
WT_CTX_PIN_(counts, 56);
WT_CTX_PIN_(span, 272);
WT_CTX_PIN_(compile, 48);
WT_CTX_PIN_(off_cpu, 64);
WT_CTX_PIN_(sample, 24);
WT_CTX_PIN_(thread, 112);
WT_CTX_PIN_(rival, 48);
WT_CTX_PIN_(fault_file, 40);
WT_CTX_PIN_(limits, 32);
WT_CTX_PIN_(hang, 32);

#endif
