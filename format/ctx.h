/* The records of FILE.ctx, which holds what a capture knows beyond its trace. These are the structs
 * in memory; ctx_fields.c says how each is stored, in every version.
 *
 * Stamps are nanoseconds of the target's CLOCK_MONOTONIC, the clock of the event rows. Thread ids
 * are those of the initial pid namespace. Text comes from the target: it is any bytes, and ends in
 * a NUL. A span is written when it ends, after its off-CPU stretches and samples. A frame, stack,
 * task, object or culprit is a definition: other records name it by its id, never 0, and come
 * after it. */
#ifndef WT_FORMAT_CTX_H
#define WT_FORMAT_CTX_H

#include "format/causes.h"
#include "format/units.h"
#include "format/wtrace_abi.h"

#define WT_CTX_MAGIC "WTRACE_CTX\n" /* 12 bytes with its NUL */
#define WT_CTX_VERSION 2
#define WT_NAME 20 /* holds the kernel's name for a thread */
#define WT_UNIT 68
#define WT_MAX_STACK_DEPTH 64
#define WT_SAMPLE_NS 4016064 /* 249 samples a second, which keeps step with no timer */
#define WT_LOOP_SOURCE "--loop"
#define WT_MAX_HOPS 8
#define WT_MAX_PATH_PARTS 256
#define WT_MAX_STEPS 128

struct wt_ctx_header {
    char magic[12];
    uint32_t version;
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
    X(NOTE, 14, note)             \
    X(CAUSE, 15, cause)           \
    X(FRAME, 16, frame)           \
    X(TASK, 17, task)             \
    X(OBJECT, 18, object)         \
    X(CULPRIT, 19, culprit)       \
    X(CPUS, 20, cpus)             \
    X(MEMORY, 21, memory)         \
    X(REQUEST, 22, request)       \
    X(LOAD, 23, load)             \
    X(ZONES, 24, zones)           \
    X(GAP, 25, gap)               \
    X(STEPS, 26, steps)

#define WT_CTX_ENUM_(NAME, number, name) WT_CTX_##NAME = number,
enum wt_ctx_kind {
    WT_CTX_KINDS(WT_CTX_ENUM_) WT_CTX_KINDS_END
};
#define WT_CTX_BIT(NAME) (1U << WT_CTX_##NAME)

enum wt_trace_kind {
    WT_TRACE_WINDOWS = 1,
    WT_TRACE_ROWS = 2
};

/* A row of the writer's table of causes. These come first, and give the file's numbers a meaning.
 */
struct wt_ctx_cause {
    uint32_t number;
    struct wt_cause_row row;
};

/* The first record after the causes. */
struct wt_ctx_capture {
    uint32_t trace_kind;    /* enum wt_trace_kind */
    uint32_t pid;           /* as given to the tracer */
    uint64_t start_ns;      /* when the capture began */
    uint64_t start_unix_ns; /* the same moment on the wall clock */
    uint64_t slow_us;       /* rows are kept for frames at least this long */
    uint32_t ring_kib;      /* the ring buffer's size */
    uint32_t watched; /* the set of causes that the kernel was asked for; 0 with --no-kernel */
    uint32_t unknown_fields; /* record fields that the source cannot know: format/window.h */
    uint32_t probe_abi;
    uint32_t launched;    /* the tracer started the target, so the first frames are its loading */
    char source[WT_NAME]; /* "sdk", "llama.cpp", "ollama", "vulkan-layer", "opengl" or
                             WT_LOOP_SOURCE */
    char comm[WT_NAME];
    char tracer_version[WT_NAME];
    char kernel_release[68];
    char exe[260];
    char unit[WT_UNIT]; /* the target's service or container, or empty */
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
};

/* What the kernel saw during one span. */
struct wt_usage {
    uint64_t self_ns[WT_MAX_CAUSES]; /* divides the wall time of the thread that ended the span */
    /* With WT_SPAN_HAS_PATH, what that thread's waits and spins turned out to be. Without it, the
     * sums of the process's other threads while it waited for a condition. */
    uint64_t held_ns[WT_MAX_CAUSES];
    uint64_t major_faults, minor_faults, disk_bytes; /* the whole process */
    uint64_t driver_spin_ns; /* of its time on the CPU, the part inside a GPU driver */
    uint64_t spin_ns;        /* and the part that it spun for another thread */
    uint64_t outside_ns;     /* of the critical path, what other processes worked or slept */
    uint64_t compiler_ns;    /* and the work in a driver's shader compiler */
    uint64_t timer_ns;       /* of the critical path, the sleeps that a timer ended */
};

/* Without a stack, the time that a culprit had on the span's critical path; these add up to the
 * span. With one, a sample of where that culprit was, and how much time the sample stands for. */
struct wt_path_part {
    uint32_t culprit, stack, us;
};

enum wt_span_kind {
    WT_SPAN_WINDOW = 1, /* `number` is the record's index in the trace, from 0 */
    WT_SPAN_FRAME = 2,  /* `number` is the frame's; every frame has one, slow or not */
    WT_SPAN_PROMPT = 3  /* from a request's begin to its first window; `number` is `req` */
};

enum wt_span_flag {
    WT_SPAN_IN_TRACE = 1, /* the trace holds its record or rows */
    WT_SPAN_HAS_USAGE = 2,
    WT_SPAN_HAS_PATH = 4
};

struct wt_ctx_span {
    uint32_t kind, flags, tid;
    uint64_t number, start_ns, end_ns;
    uint64_t declared_us[WTRACE_N_DECLARED]; /* frames only */
    struct wt_usage usage;
    uint32_t n_parts;
    struct wt_path_part parts[WT_MAX_PATH_PARTS];
};

static inline uint64_t wt_span_ns(const struct wt_ctx_span *span)
{
    return span->end_ns > span->start_ns ? span->end_ns - span->start_ns : 0;
}

static inline double wt_to_ms(uint64_t ns)
{
    return (double)ns / 1e6;
}

struct wt_zone {
    uint32_t name;         /* an object */
    uint32_t start_us, us; /* the first counts from `start_ns` */
};

/* Of the frame whose span comes next, in the order in which they began. They may nest. */
struct wt_ctx_zones {
    uint64_t frame, start_ns;
    uint32_t count;
    struct wt_zone zones[WTRACE_MAX_ZONES];
};

struct wt_timed_step {
    uint32_t culprit;
    uint32_t start_us, us; /* the first counts from `start_ns` */
};

/* When each culprit held up the late span that comes next, in order. Of a path with more steps than
 * fit, these are the longest. */
struct wt_ctx_steps {
    uint64_t start_ns;
    uint32_t count;
    struct wt_timed_step steps[WT_MAX_STEPS];
};

struct wt_ctx_compile {
    uint64_t submitted_us, start_us, finish_us, hash, ticket;
    uint32_t tid;
    uint16_t kind, stage; /* enum wtrace_job_kind, enum wtrace_stage */
};

/* One frame of a stack. */
struct wt_ctx_frame {
    uint32_t id, line;
    char function[260]; /* where there is no symbol, the offset in the module: "0x368c" */
    char module[68], file[68];
};

struct wt_ctx_stack {
    uint32_t id, depth;
    uint32_t frames[WT_MAX_STACK_DEPTH]; /* innermost first */
};

/* A thread of any process, with how it was scheduled. */
struct wt_ctx_task {
    uint32_t id, pid, tid;
    uint32_t policy;       /* SCHED_OTHER and so on */
    uint32_t priority;     /* 20 more than its nice value */
    uint32_t allowed_cpus; /* 0 if it may use them all */
    char process[WT_NAME], thread[WT_NAME];
};

enum wt_object_kind {
    WT_OBJECT_NONE,
    WT_OBJECT_FILE,
    WT_OBJECT_PIPE,
    WT_OBJECT_SOCKET,
    WT_OBJECT_OTHER, /* such as an eventfd */
    WT_OBJECT_ZONE   /* only a name */
};

/* What a thread waited in, and on. */
struct wt_ctx_object {
    uint32_t id, kind;
    char call[32];  /* the system call */
    char name[260]; /* a path, or an address */
};

/* A thread that waited for the next one of a chain. WT_CAUSE_ON_CPU means that it spun. */
struct wt_hop {
    uint32_t task, state, object;
};

/* How the wait at a critical path's end was ended. */
enum wt_ending {
    WT_ENDED_UNKNOWN,
    WT_ENDED_BY_TIMER,
    WT_ENDED_BY_DEVICE, /* or by the network, or one of the kernel's threads */
    WT_ENDED_UNSEEN     /* `task` ended it, and was not watched until then */
};

/* Where a critical path ends: `task` was in state `cause`, and the hops waited for it. */
struct wt_ctx_culprit {
    uint32_t id, cause, task, object;
    uint32_t by;        /* the task that had the CPU, or that sent the signal */
    uint32_t ending;    /* enum wt_ending */
    uint32_t counts_as; /* the cause that the span's account has this time under */
    uint32_t n_hops;
    struct wt_hop hops[WT_MAX_HOPS]; /* from the loop's thread on */
};

/* A long stretch off the CPU: `state` first, and ready to run for its last part. */
struct wt_ctx_off_cpu {
    uint64_t start_ns, end_ns;
    uint64_t run_queue_ns, throttled_ns; /* that last part */
    uint32_t tid, state, stack;
    uint32_t rival_pid; /* who had the CPU longest, or 0 */
    char rival[WT_NAME];
};

/* A thread found on the CPU during a slow span. */
struct wt_ctx_sample {
    uint64_t time_ns, period_ns;
    uint32_t tid, stack;
};

/* The next four come about once a second, and hold what was added since the last. */
struct wt_ctx_thread {
    uint64_t time_ns;
    uint32_t tid;
    uint32_t is_loop; /* it has ended a window or frame */
    char comm[WT_NAME];
    uint64_t state_ns[WT_MAX_CAUSES];
};

/* Who had the CPU while the target's threads were ready to run. */
struct wt_ctx_rival {
    uint64_t time_ns;
    uint64_t loop_ns, others_ns; /* how long it kept a loop thread waiting, and the others */
    uint32_t pid;
    uint32_t own; /* a thread of the target itself */
    char comm[WT_NAME];
};

struct wt_ctx_fault_file {
    uint64_t time_ns, major, minor, fault_ns, disk_bytes;
    char path[1024]; /* empty for anonymous memory */
    uint64_t size;
};

/* The time of all the machine's CPUs, and the part in which they had nothing to run. */
struct wt_ctx_cpus {
    uint64_t time_ns, total_ns, idle_ns;
};

/* At the start and on a change. */
struct wt_ctx_limits {
    uint64_t time_ns;
    uint64_t quota_us, period_us; /* the tightest over the cgroup's ancestors; 0 for none */
    uint32_t allowed_cpus, online_cpus;
    char affinity[260]; /* such as "0-3,8" */
};

/* About once a second under a memory limit, and when the target is killed for memory. */
struct wt_ctx_memory {
    uint64_t time_ns;
    uint64_t limit, used; /* bytes, of the ancestor cgroup with the tightest limit; 0 for none */
    uint64_t anonymous;   /* the target's own, in RAM or in swap */
    uint32_t oom_killed;
};

/* A span that had not ended by `time_ns`, long after it should have. */
struct wt_ctx_hang {
    uint64_t start_ns, time_ns;
    uint32_t tid, state, stack;
    uint32_t span_kind;
};

enum wt_request_flag {
    WT_REQUEST_KNOWS_PROMPT = 1, /* without it, the prompt came before the capture or is not told */
    WT_REQUEST_KNOWS_CACHE = 2,
    WT_REQUEST_KNOWS_START = 4,
    WT_REQUEST_BATCHED = 8 /* it shared a window with another */
};

/* One client's request so far. A later record with the same `id` and `start_ns` replaces it. */
struct wt_ctx_request {
    uint64_t id;
    uint64_t arrived_ns;       /* 0 if it is not known */
    uint64_t start_ns, end_ns; /* of the work on it */
    uint64_t first_token_ns, last_token_ns;
    uint64_t longest_gap_ns, gap_end_ns; /* between two of its tokens */
    uint64_t gap_behind; /* 1 more than the id of another request whose prompt was in that gap */
    uint64_t held_ns;    /* of all its gaps, those that held another's prompt */
    uint32_t flags;
    uint32_t prompt_tokens, cached_tokens; /* computed, and taken from the cache */
    uint32_t repeated_tokens; /* of those computed, the ones that an earlier prompt had too */
    uint32_t tokens, drafted, accepted, shifts;
    uint32_t busy_slots; /* if it had to wait for one of them to end; else 0 */
};

/* A model was loaded, and this much of that held a request up or preceded the first batch. */
struct wt_ctx_load {
    uint64_t start_ns, end_ns;
    uint32_t pid;
};

/* A process had code with probes that were not attached yet. What it fired then is not counted. */
struct wt_ctx_gap {
    uint64_t start_ns, end_ns;
    uint32_t pid;      /* 0 if it may have been any */
    uint32_t has_loop; /* it went on to windows or frames */
};

/* A sentence for the user, such as why a cause was not watched. */
struct wt_ctx_note {
    uint64_t time_ns;
    char text[1028];
};

#define WT_CTX_MEMBER_(NAME, number, name) struct wt_ctx_##name name;
struct wt_ctx_record {
    enum wt_ctx_kind kind;
    union {
        uint32_t id; /* of any definition */
        WT_CTX_KINDS(WT_CTX_MEMBER_)
    };
};

#endif
