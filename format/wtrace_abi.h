/* SPDX-License-Identifier: MIT
 *
 * The probe ABI: what an instrumented program lays out in its memory for a tracer to read.
 * Installed beside wtrace.h, and compiled as C, as C++ and for BPF. A change to a struct here
 * needs a new WTRACE_ABI, and the tracer must go on reading the old one.
 */
#ifndef WTRACE_ABI_H
#define WTRACE_ABI_H

#include <stdint.h>

#define WTRACE_ABI 1

/* ---- Decode windows ---- */

/* The parts of a window's wall time, in the record's order. */
#define WTRACE_PHASES(X)                                                  \
    X(PRE, pre)             /* boundary: waiting for the adaptive tier */ \
    X(RAM_ADAPT, ram_adapt) /* boundary: moving experts into RAM */       \
    X(TICK, tick)           /* boundary: the asynchronous step */         \
    X(SETUP, setup)         /* penalties, KV growth */                    \
    X(RUN, run)             /* the verify pass */                         \
    X(COMMIT, commit)       /* commit and emit */                         \
    X(DRAFT, draft)         /* the next draft */                          \
    X(JOIN, join)           /* joining a synchronous adaptive round */

/* Times that threads sum, in nanoseconds. They overlap, so they are no part of wall time. */
#define WTRACE_SUMS(X) X(WAIT_NS, wait) X(POOL_NS, pool) X(JOBS_NS, jobs)

#define WTRACE_COUNTS(X)                                                 \
    X(VRAM_HITS, vram_hits)     /* expert uses served from VRAM */       \
    X(CPU_ENTRIES, cpu_entries) /* token-expert pairs on the CPU */      \
    X(CPU_MISSES, cpu_misses)   /* distinct experts behind those */      \
    X(PCIE, pcie)               /* experts sent for this window alone */ \
    X(RAM_READS, ram_reads)     /* experts read from RAM */              \
    X(FILE_READS, file_reads)   /* experts read from the model file */   \
    X(FILE_BYTES, file_bytes)   /* bytes read from the model file */     \
    X(RAM_MOVED, ram_moved)     /* experts moved into RAM */             \
    X(RAM_STAGED, ram_staged)   /* those moved without a file read */    \
    X(GPU_SWAPPED, gpu_swapped) /* adaptive VRAM swaps */

#define WTRACE_ENUM_(NAME, ...) WTRACE_##NAME,

enum wtrace_phase {
    WTRACE_PHASES(WTRACE_ENUM_) WTRACE_OTHER /* time that counts in `total` alone */
};

enum wtrace_counter {
    WTRACE_SUMS(WTRACE_ENUM_) WTRACE_COUNTS(WTRACE_ENUM_) WTRACE_N_COUNTERS
};

enum wtrace_window_flag {
    WTRACE_FIRST = 1,        /* a request's first window; the SDK sets it */
    WTRACE_WITH_PROMPT = 2,  /* the window also held prompt tokens */
    WTRACE_LOOKUP_DRAFT = 4, /* its drafts came from prompt lookup */
    WTRACE_CHAINED_DRAFT = 8 /* its drafts came from a chain of model drafts */
};

/* What `window_end` points to. Stamps are CLOCK_MONOTONIC nanoseconds. */
struct wtrace_window_data {
    int32_t req, win, tokens, accepted, flags;
    int32_t counts_staged; /* 0 until the program first counts WTRACE_RAM_STAGED */
    int64_t pos;
    uint64_t decode_ns, start_ns, end_ns;
    uint64_t phase_ns[WTRACE_OTHER + 1];
    uint64_t counters[WTRACE_N_COUNTERS]; /* running totals */
    uint64_t counters_at_start[WTRACE_N_COUNTERS];
};

#define WTRACE_MAX_BATCH 64 /* requests in one window; a tracer reads no more */

/* One request's part in a window that holds several. `window_batch` points to an array of them. */
struct wtrace_share {
    uint64_t request;      /* the program's own number for it */
    uint64_t arrived_ns;   /* wtrace_clock_ns() when it came in, or 0 if that is not known */
    int32_t prompt_tokens; /* of its prompt, those that this window computed */
    int32_t cached_tokens; /* in its first window: those that it need not compute */
    int32_t drafted, emitted;
};

/* The first argument of `loop_state`: what a loop or renderer does from now on. */
enum wtrace_loop_state {
    WTRACE_LOOP_IDLE,
    WTRACE_LOOP_PROMPT,
    WTRACE_LOOP_WINDOWS,
    WTRACE_LOOP_FRAMES,
    WTRACE_LOOP_CLOSED
};

/* ---- Frames ---- */

#define WTRACE_RING_EVENTS 16384

/* Name, number, label, and the meanings of a, b, c and d ("" where reserved: pass 0). */
#define WTRACE_EVENT_TYPES(X)                                                                    \
    X(REQUIRED_COMPILE, 1, "required_compile", "submitted", "start", "finish", "returned")       \
    X(SPECULATIVE_COMPILE, 2, "speculative_compile", "submitted", "start", "finish", "success")  \
    X(COMPLETION_ADOPTION, 3, "completion_adoption", "start", "end", "published", "matched")     \
    X(COMPLETION_BATCH, 4, "completion_batch", "count", "start", "end", "")                      \
    X(BINDING_PROBE, 5, "binding_probe", "present", "metadata_ready", "key_hash", "candidate")   \
    X(PIPELINE_PROBE, 6, "pipeline_probe", "ready", "fast_path", "metadata_ready", "candidate")  \
    X(PIPELINE_CREATION, 7, "pipeline_creation", "start", "end", "", "")                         \
    X(ROUTE_TRANSITION, 8, "route_transition", "previous", "selected", "epoch_changed", "dirty") \
    X(FINISH, 9, "finish", "reason", "fence_wait_us", "submit_us", "active")                     \
    X(SHORTAGE, 10, "shortage", "kind", "asked", "capacity", "detail")                           \
    X(UNCOVERED_ROUTE, 11, "uncovered_route", "binding", "pipeline", "fallback_binding", "bits") \
    X(PIPELINE_SUBMIT, 12, "pipeline_submit", "status", "free_entries", "", "")                  \
    X(PIPELINE_ADOPTION, 13, "pipeline_adoption", "submitted", "start", "finish", "adopted")     \
    X(WARM_MODULE, 14, "warm_module", "start", "end", "spirv_bytes", "key_hash")                 \
    X(LAYOUT_CREATION, 15, "layout_creation", "start", "end", "", "")                            \
    X(RENDER_PASS, 16, "render_pass", "start", "end", "colour_format", "depth_format")

#define WTRACE_FINISH_REASONS(X)                       \
    X(FINISH_VERTEX_BUFFER_DIRTY, vertex_buffer_dirty) \
    X(FINISH_SURFACE_CREATE, surface_create)           \
    X(FINISH_SURFACE_DOWN, surface_down)               \
    X(FINISH_NEED_BUFFER_SPACE, need_buffer_space)     \
    X(FINISH_FRAMEBUFFER_DIRTY, framebuffer_dirty)     \
    X(FINISH_PRESENTING, presenting)                   \
    X(FINISH_FLIP_STALL, flip_stall)                   \
    X(FINISH_FLUSH, flush)                             \
    X(FINISH_STALLED, stalled)                         \
    X(FINISH_TEXTURE_DIRTY, texture_dirty)

#define WTRACE_SHORTAGE_KINDS(X)                 \
    X(SHORTAGE_PIPELINE_CACHE, pipeline_cache)   \
    X(SHORTAGE_DESCRIPTOR_SET, descriptor_set)   \
    X(SHORTAGE_UNIFORM_STAGING, uniform_staging) \
    X(SHORTAGE_FRAMEBUFFER, framebuffer)         \
    X(SHORTAGE_BUFFER, buffer)

#define WTRACE_SUBMIT_STATUSES(X)    \
    X(SUBMIT_ACCEPTED, accepted)     \
    X(SUBMIT_QUEUE_FULL, queue_full) \
    X(SUBMIT_STOPPED, stopped)       \
    X(SUBMIT_UNSUPPORTED, unsupported)

#define WTRACE_EVENT_ENUM_(NAME, number, ...) WTRACE_##NAME = number,

enum wtrace_event_type {
    WTRACE_EVENT_TYPES(WTRACE_EVENT_ENUM_) WTRACE_EVENT_TYPES_END
};

enum wtrace_finish_reason {
    WTRACE_FINISH_REASONS(WTRACE_ENUM_) WTRACE_N_FINISH_REASONS
};

enum wtrace_shortage_kind {
    WTRACE_SHORTAGE_NONE,
    WTRACE_SHORTAGE_KINDS(WTRACE_ENUM_) WTRACE_SHORTAGE_KINDS_END
};

enum wtrace_submit_status {
    WTRACE_SUBMIT_STATUSES(WTRACE_ENUM_) WTRACE_N_SUBMIT_STATUSES
};

enum wtrace_route {
    WTRACE_SPECIALISED,
    WTRACE_UBERSHADER
};

enum wtrace_stage {
    WTRACE_VERTEX = 0,
    WTRACE_GEOMETRY = 3,
    WTRACE_FRAGMENT = 4,
    WTRACE_COMPUTE = 5
};

enum wtrace_job_kind {
    WTRACE_JOB_REQUIRED,    /* a shader that the render thread waits for */
    WTRACE_JOB_SPECULATIVE, /* a shader compiled ahead of need */
    WTRACE_JOB_PIPELINE     /* a pipeline built off the render thread */
};

/* One slot of a renderer's ring. */
struct wtrace_event_data {
    uint16_t type, route;
    uint32_t draw;
    uint64_t time_us, pipeline_hash, shader_hash, ticket, a, b, c, d;
};

#define WTRACE_MAX_ZONES 64 /* in one frame; later ones are left out */

/* A part of a frame that the program has named. `frame_zones` points to an array of them, in the
 * order in which they began. */
struct wtrace_zone {
    char name[24]; /* a longer one is cut, and has no NUL */
    uint64_t start_ns, end_ns;
};

/* Time that a frame's events declare. The SDK sums it for every frame, also for one whose rows
 * are not kept, and for events that the ring has overwritten. */
enum wtrace_declared {
    WTRACE_DECLARED_COMPILE,    /* type 1: c - b */
    WTRACE_DECLARED_QUEUE,      /* type 1: b - a */
    WTRACE_DECLARED_PIPELINE,   /* types 7, 14, 15 and 16: b - a */
    WTRACE_DECLARED_GPU,        /* type 9: the fence wait */
    WTRACE_DECLARED_PACING,     /* wtrace_paced() */
    WTRACE_DECLARED_BACKGROUND, /* types 7, 14, 15 and 16 on other threads */
    WTRACE_N_DECLARED
};

/* What `frame_end` points to. Event number i of the frame is in slot i % WTRACE_RING_EVENTS. */
struct wtrace_frame_data {
    uint64_t frame, start_ns, end_ns;
    uint64_t events;
    uint64_t ring; /* the address of the slots */
    uint64_t declared_us[WTRACE_N_DECLARED];
};

#endif
