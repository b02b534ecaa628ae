/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * What the BPF programs and the loader share: the maps' values and the ring buffer's messages.
 * Stamps are on the target's clock.
 */
#ifndef WT_BPF_SHARED_H
#define WT_BPF_SHARED_H

#include "format/ctx.h"
#include "format/window.h"

#define WT_MAX_STREAMS 64
#define WT_MAX_THREADS 4096
#define WT_MAX_STACKS 256 /* threads whose stack is kept while they are off the CPU */
#define WT_STACK_BYTES 8192
#define WT_CPU_WORDS 16
#define WT_SAMPLE_HZ 99
#define WT_NO_STREAM 0xffff

/* A stream is one loop or renderer of the target, and becomes one file. */
struct wt_stream {
    uint64_t id;
    uint64_t last_fired;              /* the SDK's number for the latest window or frame */
    uint64_t lost;                    /* fired, but not put in the ring */
    uint64_t since_ns;                /* when the open span began */
    uint64_t request;                 /* while the state is WTRACE_LOOP_PROMPT */
    uint32_t state;                   /* enum wtrace_loop_state */
    uint32_t trace_kind;              /* enum wt_trace_kind */
    uint32_t tid;                     /* the thread that opened the span */
    uint32_t origin;                  /* the loader's number for the binary that holds the probes */
    uint64_t rows_us;                 /* the loader's: keep the rows of frames this long */
    uint64_t overdue_ns;              /* the loader's: sample the workers in a span this long */
    struct wt_usage at_start, latest; /* running totals */
};

struct wt_capture {
    /* Read at every context switch of the machine, so it has a cache line that nothing dirties. */
    uint32_t tgid; /* in the initial pid namespace; 0 until a probe has fired */
    uint32_t on;
    uint32_t kernel;
    uint32_t own_tgid; /* the target's id in its own pid namespace, and that namespace */
    uint64_t pid_ns_dev, pid_ns_ino;
    uint64_t clock_offset_ns; /* of the target's time namespace */
    uint64_t ring_bytes;
    uint64_t padding[2];

    uint64_t stacks_used;
    uint64_t unplaced; /* windows and frames of streams past WT_MAX_STREAMS */
    uint64_t context_lost;
    uint64_t overdue_at_ns;
    uint64_t budget_ns;  /* a leaky bucket for the stacks that workers send */
    uint64_t loop_waits; /* see kernel/waits.h */
    uint64_t held_ns[WT_N_STATES];
    uint64_t major_faults, minor_faults, disk_bytes;
    struct wt_stream streams[WT_MAX_STREAMS];
};

struct wt_file_key {
    uint64_t ino; /* 0 for anonymous memory */
    uint64_t dev;
};

struct wt_thread {
    uint64_t since_ns; /* when `state` began; 0 for a thread not seen running yet */
    uint32_t state;
    uint32_t version; /* changes with state_ns */
    uint32_t is_loop;
    uint32_t in_fault;
    uint64_t state_ns[WT_N_STATES];
    uint64_t reported_ns[WT_N_STATES], reported_at_ns;
    uint64_t loop_waited_ns; /* at since_ns */
    uint64_t read_bytes;     /* the kernel's count, plus 1 so that 0 is "not read yet" */
    uint64_t fault_base_ns, fault_base_bytes;
    struct wt_file_key brief_file; /* of the last brief fault that was looked up, and when */
    uint64_t brief_file_ns;
    uint64_t run_delay_ns, cfs_rq, throttled_clock_ns; /* at the last switch out */
    uint64_t successor;                                /* the task that then got the CPU */
    char comm[WT_COMM];
};

/* The top of a thread's user stack, for libdw to unwind: Debian's libraries have no frame
 * pointers, so the kernel's own walk would stop in libc. */
struct wt_raw_stack {
    uint64_t ip, sp, fp, link;
    uint64_t size;
    uint64_t unreadable; /* the page at which a copy last failed */
    uint8_t bytes[WT_STACK_BYTES];
};

/* Kernel fields that depend on its configuration. */
enum wt_lack {
    WT_LACKS_THROTTLING = 1,
    WT_LACKS_RUN_DELAY = 2,
    WT_LACKS_DISK_BYTES = 4
};

struct wt_rival_key {
    uint32_t tgid;
    char comm[WT_COMM];
};

struct wt_rival {
    uint64_t loop_ns, others_ns;
};

struct wt_file_faults {
    uint64_t major, minor, fault_ns, disk_bytes;
    char name[64]; /* for a file that is no longer mapped when the loader looks */
};

enum wt_message_kind {
    WT_MESSAGE_WINDOW,
    WT_MESSAGE_FRAME,
    WT_MESSAGE_PROMPT,
    WT_MESSAGE_COMPILE,
    WT_MESSAGE_OFF_CPU,
    WT_MESSAGE_SAMPLE,
    WT_MESSAGE_THREAD
};

struct wt_message {
    uint16_t kind, stream;
    uint32_t padding;
};

/* A span's `usage` is left unwritten without WT_SPAN_HAS_USAGE. */
struct wt_window_message {
    struct wt_message head;
    struct wt_window record;
    struct wt_ctx_span span;
};

/* With WT_SPAN_IN_TRACE the retained events follow, in the slots that they had in the ring. */
struct wt_frame_message {
    struct wt_message head;
    uint64_t events;
    uint64_t rows_lost; /* the frame was slow, and its rows could not be had */
    struct wt_ctx_span span;
    struct wtrace_event_data slots[];
};

struct wt_prompt_message {
    struct wt_message head;
    struct wt_ctx_span span;
};

struct wt_compile_message {
    struct wt_message head;
    struct wt_ctx_compile compile;
};

struct wt_off_cpu_message {
    struct wt_message head;
    struct wt_ctx_off_cpu stretch;
    struct wt_raw_stack stack;
};

struct wt_sample_message {
    struct wt_message head;
    struct wt_ctx_sample sample;
    uint64_t is_loop;
    struct wt_raw_stack stack;
};

struct wt_thread_message {
    struct wt_message head;
    struct wt_ctx_thread thread;
    uint64_t quota_ns, period_ns; /* these three for a loop thread only */
    uint64_t cpus[WT_CPU_WORDS];
};

#endif
