/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * What the BPF programs put in the ring buffer.
 */
#ifndef WT_BPF_MESSAGES_H
#define WT_BPF_MESSAGES_H

#include "bpf/shared.h"
#include "format/window.h"

#define WT_STACK_BYTES (7 * 4096UL) /* what a per-CPU map can hold */
#define WT_CPU_WORDS 16
#define WT_RUNS 8
#define WT_PATH_BYTES 256
#define WT_BRIEF_NS 200000 /* shorter stretches are rationed */

enum wt_message_kind {
    WT_MESSAGE_WINDOW,
    WT_MESSAGE_FRAME,
    WT_MESSAGE_PROMPT,
    WT_MESSAGE_COMPILE,
    WT_MESSAGE_BLOCKED, /* struct wt_stack_message: where a thread has just blocked */
    WT_MESSAGE_SAMPLE,  /* the same struct */
    WT_MESSAGE_RUNS,    /* these two are about the stretch that comes next for their thread */
    WT_MESSAGE_FILE,
    WT_MESSAGE_STRETCH,
    WT_MESSAGE_FAULT, /* struct wt_file_message, for the fault that it has just waited in; no mode
                         means swap */
    WT_MESSAGE_STOP,
    WT_MESSAGE_THREAD,
    WT_MESSAGE_REQUEST, /* these three are about their loop's next span */
    WT_MESSAGE_BATCH,
    WT_MESSAGE_ZONES,
    WT_MESSAGE_ADAPTER /* struct wt_adapter_message; the rest of it is its source's business */
};

struct wt_message {
    uint16_t kind, loop;
    uint32_t tid;
};

/* `usage` is left unwritten without WT_SPAN_HAS_USAGE. */
struct wt_span_facts {
    uint16_t kind, flags;
    uint16_t cookie, is_whole; /* it was opened while we watched, on whichever thread */
    uint64_t number, start_ns, end_ns;
    uint64_t declared_us[WTRACE_N_DECLARED];
    struct wt_totals usage;
};

struct wt_span_message {
    struct wt_message head;
    struct wt_span_facts span;
};

struct wt_window_message {
    struct wt_message head;
    struct wt_span_facts span;
    struct wt_window record;
};

/* With WT_SPAN_IN_TRACE the retained events follow, in the slots that they had in the ring. */
struct wt_frame_message {
    struct wt_message head;
    struct wt_span_facts span;
    uint64_t events;
    uint64_t rows_lost; /* the frame was slow, and its rows could not be had */
    struct wtrace_event_data slots[];
};

struct wt_request_message {
    struct wt_message head;
    uint64_t prompt_tokens;
};

/* `count` shares or zones follow, of the window or frame with that number. */
struct wt_array_message {
    struct wt_message head;
    uint64_t count, number;
};

struct wt_adapter_message {
    struct wt_message head;
    uint16_t cookie, detail;
    uint32_t size; /* of the whole message */
};

struct wt_compile_message {
    struct wt_message head;
    struct wt_ctx_compile compile;
};

/* The stack that a Windows program has left for Wine's; all 0 otherwise. */
struct wt_windows_stack {
    uint64_t ip, sp, fp;
    uint64_t at; /* where its bytes begin in the copy, after those of the thread's present stack */
};

/* The top of a thread's user stack, for libdw to unwind: Debian's libraries have no frame
 * pointers, so the kernel's own walk would stop in libc. `size` bytes follow it. */
struct wt_raw_stack {
    uint64_t ip, sp, fp, link;
    uint64_t size;
    struct wt_windows_stack windows;
};

/* The stack pointer as a stretch has it: under Wine, the sum of both stacks'. */
static inline uint64_t wt_place_sp(const struct wt_raw_stack *stack)
{
    return stack->sp + stack->windows.sp;
}

struct wt_stack_message {
    struct wt_message head;
    struct wt_task_facts task;
    uint64_t time_ns;
    uint32_t state;
    int32_t syscall;
    uint64_t owner; /* of the PI futex for which it spins in the kernel, by the id that it sees */
    struct wt_raw_stack stack;
};

/* A task had a CPU. */
struct wt_cpu_run {
    uint64_t start_ns, end_ns;
    struct wt_task_facts task;
};

struct wt_runs_message {
    struct wt_message head;
    struct wt_cpu_run runs[WT_RUNS]; /* the latest of the CPU that the thread has got */
    struct wt_task_facts successor;  /* if it was pushed off another CPU, by whom */
};

/* What a thread waited on. */
struct wt_file_message {
    struct wt_message head;
    uint32_t mode;         /* as in stat() */
    uint16_t family, port; /* of a socket's peer; the port is in network order */
    uint8_t address[16];
    char names[2 *
               WT_PATH_BYTES]; /* each ends in a NUL: a path's from its last; then an empty one */
};

/* A thread was off the CPU: in `state` until it was woken, and then ready to run. A thread's first
 * stretch begins at 0 and is ended by its parent. */
struct wt_stretch_message {
    struct wt_message head;
    struct wt_task_facts task;
    uint64_t start_ns, end_ns, throttled_ns;
    uint64_t ip, sp;
    uint32_t state;
    int32_t syscall;
    uint64_t awaits_any; /* it polled for whichever of several things came first */
    struct wt_wake_up woken;
};

/* A signal that stops a process. */
struct wt_stop_message {
    struct wt_message head;
    uint64_t time_ns, tgid;
    struct wt_task_facts sender;
};

struct wt_thread_limits {
    uint64_t quota_ns, period_ns;
    uint64_t cpus[WT_CPU_WORDS];
};

/* What a thread has added to its account. */
struct wt_thread_message {
    struct wt_message head;
    uint64_t time_ns;
    uint32_t process, is_loop, oom_killed, has_limits;
    char comm[WT_COMM];
    uint64_t state_ns[WT_N_CAUSES];
    struct wt_thread_limits limits;
    uint64_t memory_limit_pages, memory_used_pages;
};

#endif
