/* SPDX-License-Identifier: MIT
 *
 * wtrace: probes for a decode loop or a renderer. For C11, C++ and CUDA or HIP host code.
 * Link with -lwtrace (pkg-config `wtrace`; CMake `wtrace::sdk`).
 *
 * A decode loop:
 *
 *     struct wtrace_loop loop;
 *     wtrace_loop_init(&loop);
 *     for (each request) {
 *         wtrace_request_begin(&loop, prompt_tokens);
 *         read_prompt();
 *         while (decoding) {
 *             wtrace_window_begin(&loop, position);
 *             wtrace_phase(&loop, WTRACE_RUN);       verify();
 *             wtrace_phase(&loop, WTRACE_COMMIT);    emit();
 *             wtrace_window_end(&loop, tokens_verified, drafts_accepted, 0);
 *         }
 *         wtrace_request_end(&loop);
 *     }
 *     wtrace_loop_close(&loop);
 *
 * A renderer:
 *
 *     struct wtrace_renderer trace;
 *     wtrace_renderer_init(&trace);
 *     for (each frame) {
 *         for (each draw) {
 *             wtrace_event(&trace, WTRACE_PIPELINE_PROBE, route, pipeline, shader, 0, 1, 1, 0, 0);
 *             wtrace_draw(&trace);
 *         }
 *         wtrace_frame_end(&trace);
 *     }
 *     wtrace_renderer_close(&trace);
 *
 * Tracing is on while a tracer is attached, or when STRATA_WINDOW_TRACE (loops) or
 * XEMU_VK_HYBRID_TRACE (renderers) names a file at init. While it is off each call is at most
 * one branch, nothing is allocated, and the clock is read once a request. A window or frame that
 * began while it was off is left out whole. No call fails or changes errno. None waits for a
 * tracer, but for the first init in a command that `wtrace-bpf --` started, which waits for its
 * probes.
 *
 * One thread at a time may use a loop or a renderer; only wtrace_compile_begin() and
 * wtrace_compile_end() may run beside it. Names that end in _, and the members of
 * struct wtrace_loop and struct wtrace_renderer, are private.
 */
#ifndef WTRACE_H
#define WTRACE_H

#include "wtrace_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each program or shared library has its own copy of the SDK, with its own semaphores. */
#pragma GCC visibility push(hidden)

struct wtrace_sink_;

struct wtrace_loop {
    struct wtrace_window_data data;
    uint32_t on;    /* this window is timed */
    uint32_t wake;  /* the next window's begin has work to do, whatever the semaphores say */
    uint32_t phase; /* since mark_ns */
    uint32_t fired_boundary;
    uint64_t mark_ns, id, fired;
    struct wtrace_sink_ *sink;
};

struct wtrace_renderer {
    struct wtrace_frame_data data;
    uint32_t on; /* this frame is recorded */
    uint32_t draw;
    uint64_t id, fired;
    struct wtrace_event_data *ring;
    uint32_t zones, zones_left_out; /* of this frame; the second counts those still open */
    struct wtrace_sink_ *sink;
};

/* A job for a worker. Times are wtrace_clock_us(). Leave start_us and finish_us at 0 and the
 * SDK stamps them while tracing is on; leave submitted_us at 0 if it is not known. */
struct wtrace_compile {
    enum wtrace_job_kind kind;
    enum wtrace_stage stage;
    uint64_t hash, ticket;
    uint64_t submitted_us, start_us, finish_us;
};

/* Only the kernel writes these. Each is above 0 while its probe is attached. */
extern volatile unsigned short wtrace_request_begin_semaphore, wtrace_request_end_semaphore,
    wtrace_window_begin_semaphore, wtrace_boundary_semaphore, wtrace_window_end_semaphore,
    wtrace_frame_end_semaphore, wtrace_event_semaphore, wtrace_compile_begin_semaphore,
    wtrace_compile_end_semaphore, wtrace_loop_state_semaphore, wtrace_window_batch_semaphore,
    wtrace_frame_zones_semaphore;

void wtrace_request_begin_(struct wtrace_loop *loop, int64_t prompt_tokens);
void wtrace_request_end_(struct wtrace_loop *loop);
void wtrace_window_begin_(struct wtrace_loop *loop, int64_t pos);
void wtrace_phase_(struct wtrace_loop *loop, enum wtrace_phase phase);
void wtrace_window_end_(struct wtrace_loop *loop, int tokens, int accepted, int flags);
void wtrace_batch_end_(struct wtrace_loop *loop, const struct wtrace_share *shares, int count);
struct wtrace_event_data *wtrace_event_slot_(struct wtrace_renderer *renderer);
void wtrace_event_done_(struct wtrace_renderer *renderer, const struct wtrace_event_data *event,
                        int aside);
void wtrace_zone_begin_(struct wtrace_renderer *renderer, const char *name);
void wtrace_zone_end_(struct wtrace_renderer *renderer);
void wtrace_frame_end_(struct wtrace_renderer *renderer);
void wtrace_compile_begin_(const struct wtrace_renderer *renderer, struct wtrace_compile *job);
void wtrace_compile_end_(const struct wtrace_renderer *renderer, struct wtrace_compile *job);

#define WTRACE_RARELY_(condition) __builtin_expect((condition) != 0, 0)

/* CLOCK_MONOTONIC, the clock of every stamp. These read it whether tracing is on or not. */
uint64_t wtrace_clock_ns(void);

static inline uint64_t wtrace_clock_us(void)
{
    return wtrace_clock_ns() / 1000;
}

/* ---- A decode loop ---- */

void wtrace_loop_init(struct wtrace_loop *loop);
void wtrace_loop_close(struct wtrace_loop *loop);

/* Call before the prompt is read: the time until the first window is the prompt's. */
static inline void wtrace_request_begin(struct wtrace_loop *loop, int64_t prompt_tokens)
{
    loop->data.req++;
    loop->data.win = 0;
    loop->on = 0;
    loop->wake = 1;
    if (WTRACE_RARELY_(wtrace_request_begin_semaphore | wtrace_loop_state_semaphore))
        wtrace_request_begin_(loop, prompt_tokens);
}

/* Flushes STRATA_WINDOW_TRACE. Until the next request the loop counts as idle. */
static inline void wtrace_request_end(struct wtrace_loop *loop)
{
    if (WTRACE_RARELY_(loop->wake | wtrace_request_end_semaphore | wtrace_loop_state_semaphore))
        wtrace_request_end_(loop);
}

/* A window starts where the one before it ended, so no time falls between two records. */
static inline void wtrace_window_begin(struct wtrace_loop *loop, int64_t pos)
{
    if (WTRACE_RARELY_(loop->wake | wtrace_window_begin_semaphore | wtrace_boundary_semaphore |
                       wtrace_window_end_semaphore))
        wtrace_window_begin_(loop, pos);
}

/* From here to the next phase, or the window's end, time goes to `phase`. Phases may be left
 * out or repeated. The `boundary` probe fires at the first phase from WTRACE_SETUP to
 * WTRACE_JOIN, or else at the window's end. */
static inline void wtrace_phase(struct wtrace_loop *loop, enum wtrace_phase phase)
{
    if (WTRACE_RARELY_(loop->on))
        wtrace_phase_(loop, phase);
}

/* Adds to one of the window's counts, or nanoseconds to one of its sums. */
static inline void wtrace_count(struct wtrace_loop *loop, enum wtrace_counter counter, uint64_t n)
{
    loop->data.counters[counter] += n;
    if (counter == WTRACE_RAM_STAGED)
        loop->data.counts_staged = 1;
}

/* Whether this window is timed: guard the clock reads for WTRACE_WAIT_NS and its kin with it. */
static inline int wtrace_window_on(const struct wtrace_loop *loop)
{
    return (int)WTRACE_RARELY_(loop->on);
}

/* The window verified `tokens` and emitted accepted + 1. `flags`: enum wtrace_window_flag. */
static inline void wtrace_window_end(struct wtrace_loop *loop, int tokens, int accepted, int flags)
{
    if (WTRACE_RARELY_(loop->on))
        wtrace_window_end_(loop, tokens, accepted, flags);
    loop->data.win = (int32_t)((uint32_t)loop->data.win + 1);
}

/* In place of wtrace_window_end(), for a window with a share for each request in its batch. Such a
 * loop calls wtrace_request_begin() when it has work again, and wtrace_request_end() when none is
 * left. The record gets the sums. */
static inline void wtrace_batch_end(struct wtrace_loop *loop, const struct wtrace_share *shares,
                                    int count)
{
    if (WTRACE_RARELY_(loop->on))
        wtrace_batch_end_(loop, shares, count);
    loop->data.win = (int32_t)((uint32_t)loop->data.win + 1);
}

/* ---- A renderer ---- */

/* Frame 0 begins here. */
void wtrace_renderer_init(struct wtrace_renderer *renderer);
void wtrace_renderer_close(struct wtrace_renderer *renderer);

/* Whether this frame is recorded: guard the work of making an event's arguments with it. */
static inline int wtrace_frame_on(const struct wtrace_renderer *renderer)
{
    return (int)WTRACE_RARELY_(renderer->on);
}

/* A stamp for an event's arguments, or 0 with no clock read while the frame is not recorded. */
static inline uint64_t wtrace_stamp_us(const struct wtrace_renderer *renderer)
{
    return wtrace_frame_on(renderer) ? wtrace_clock_us() : 0;
}

/* Ends a draw: later events carry the next draw number. */
static inline void wtrace_draw(struct wtrace_renderer *renderer)
{
    renderer->draw++;
}

static inline void wtrace_event_(struct wtrace_renderer *renderer, int aside, unsigned type,
                                 unsigned route, uint64_t pipeline_hash, uint64_t shader_hash,
                                 uint64_t ticket, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    struct wtrace_event_data *event = wtrace_event_slot_(renderer);
    event->type = (uint16_t)type;
    event->route = (uint16_t)route;
    event->pipeline_hash = pipeline_hash;
    event->shader_hash = shader_hash;
    event->ticket = ticket;
    event->a = a;
    event->b = b;
    event->c = c;
    event->d = d;
    /* The two per-draw types declare no time, so they need no second call. */
    if ((type != WTRACE_BINDING_PROBE && type != WTRACE_PIPELINE_PROBE) || wtrace_event_semaphore)
        wtrace_event_done_(renderer, event, aside);
}

/* Records an event of the render thread. WTRACE_EVENT_TYPES says what a, b, c and d are. */
static inline void wtrace_event(struct wtrace_renderer *renderer, unsigned type, unsigned route,
                                uint64_t pipeline_hash, uint64_t shader_hash, uint64_t ticket,
                                uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    if (wtrace_frame_on(renderer))
        wtrace_event_(renderer, 0, type, route, pipeline_hash, shader_hash, ticket, a, b, c, d);
}

/* The same for work on another thread, whose time is not the render thread's. The caller holds
 * a lock that keeps all other calls on this renderer out. */
static inline void wtrace_event_aside(struct wtrace_renderer *renderer, unsigned type,
                                      unsigned route, uint64_t pipeline_hash, uint64_t shader_hash,
                                      uint64_t ticket, uint64_t a, uint64_t b, uint64_t c,
                                      uint64_t d)
{
    if (wtrace_frame_on(renderer))
        wtrace_event_(renderer, 1, type, route, pipeline_hash, shader_hash, ticket, a, b, c, d);
}

/* Names a part of the frame, such as "physics", for the verdict and the timeline. Zones nest, and
 * those that are still open end with the frame. The name is copied. */
static inline void wtrace_zone_begin(struct wtrace_renderer *renderer, const char *name)
{
    if (wtrace_frame_on(renderer))
        wtrace_zone_begin_(renderer, name);
}

static inline void wtrace_zone_end(struct wtrace_renderer *renderer)
{
    if (wtrace_frame_on(renderer))
        wtrace_zone_end_(renderer);
}

/* The render thread waited this long for vsync or a frame limiter, which is no fault. */
static inline void wtrace_paced(struct wtrace_renderer *renderer, uint64_t us)
{
    renderer->data.declared_us[WTRACE_DECLARED_PACING] += us;
}

/* The flip: one frame ends and the next begins. */
static inline void wtrace_frame_end(struct wtrace_renderer *renderer)
{
    if (WTRACE_RARELY_(renderer->on | wtrace_frame_end_semaphore | wtrace_event_semaphore))
        wtrace_frame_end_(renderer);
    renderer->data.frame++;
    renderer->draw = 0;
}

/* Call these two on the worker's own thread, around the job. */
static inline void wtrace_compile_begin(const struct wtrace_renderer *renderer,
                                        struct wtrace_compile *job)
{
    if (WTRACE_RARELY_(wtrace_compile_begin_semaphore | wtrace_compile_end_semaphore))
        wtrace_compile_begin_(renderer, job);
}

static inline void wtrace_compile_end(const struct wtrace_renderer *renderer,
                                      struct wtrace_compile *job)
{
    if (WTRACE_RARELY_(wtrace_compile_end_semaphore))
        wtrace_compile_end_(renderer, job);
}

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
