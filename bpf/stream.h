/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * For every source of windows or frames: find the stream, open and close its spans, count its
 * losses and send its records.
 */
#ifndef WT_BPF_STREAM_H
#define WT_BPF_STREAM_H

#include "bpf/maps.h"

/* NULL in any other process, such as a child that shares the target's memory. The first hit
 * learns the id by which the scheduler knows the target, whichever namespaces are between. */
static __always_inline struct wt_capture *capture_of_target(void)
{
    struct wt_capture *capture = the_capture();
    if (!capture)
        return NULL;
    uint32_t tgid = (uint32_t)(bpf_get_current_pid_tgid() >> 32);
    if (!capture->tgid) {
        struct bpf_pidns_info own;
        if (!bpf_get_ns_current_pid_tgid(capture->pid_ns_dev, capture->pid_ns_ino, &own,
                                         sizeof own) &&
            own.tgid == capture->own_tgid)
            capture->tgid = tgid;
    }
    return capture->tgid == tgid ? capture : NULL;
}

/* The stream's index, or WT_NO_STREAM. A `trace_kind` of 0 only looks; another adds it. */
__weak __noinline uint32_t wt_stream_index(uint64_t id, uint32_t trace_kind, uint32_t origin)
{
    struct wt_capture *capture = the_capture();
    if (!capture || !id)
        return WT_NO_STREAM;
    for (uint32_t i = 0; i < WT_MAX_STREAMS; i++) {
        struct wt_stream *stream = &capture->streams[i];
        /* A renderer's first probes can fire on two threads at once. */
        if (!stream->id && trace_kind && !__sync_val_compare_and_swap(&stream->id, 0, id)) {
            stream->trace_kind = trace_kind;
            stream->origin = origin;
        }
        if (stream->id == id)
            return i;
        if (!stream->id)
            break;
    }
    return WT_NO_STREAM;
}

static __always_inline struct wt_stream *stream_at(struct wt_capture *capture, uint64_t index)
{
    /* The barriers keep the check before the multiplication, where Linux 6.1's verifier sees it. */
    barrier_var(index);
    if (index >= WT_MAX_STREAMS)
        return NULL;
    barrier_var(index);
    return &capture->streams[index];
}

/* Puts the calling thread's running totals in stream->latest, and returns the thread's id. */
static __always_inline uint32_t read_totals(const struct wt_capture *capture,
                                            struct wt_stream *stream)
{
    uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
    if (!capture->kernel)
        return tid;
    volatile struct wt_thread *thread = thread_of(tid);
    if (!thread)
        return 0;
    if (!thread->is_loop)
        thread->reported_at_ns = 0; /* its limits are wanted at once */
    thread->is_loop = 1;
    if (!thread->since_ns)
        thread->since_ns = target_now(capture);
    struct wt_usage *totals = &stream->latest;
    /* A tick or a switch can come in the middle of this. */
    for (int attempt = 0; attempt < 3; attempt++) {
        uint32_t version = thread->version;
        for (int state = 0; state < WT_N_STATES; state++)
            totals->self_ns[state] = thread->state_ns[state];
        totals->self_ns[WT_STATE_ON_CPU] += target_now(capture) - thread->since_ns;
        if (version == thread->version)
            break;
    }
    __builtin_memcpy(totals->held_ns, capture->held_ns, sizeof totals->held_ns);
    totals->major_faults = capture->major_faults;
    totals->minor_faults = capture->minor_faults;
    totals->disk_bytes = capture->disk_bytes;
    return tid;
}

/* A span opens at `time_ns`, with the totals that read_totals() last took on thread `tid`. */
static __always_inline void open_span(struct wt_capture *capture, struct wt_stream *stream,
                                      uint32_t state, uint64_t time_ns, uint32_t tid)
{
    stream->since_ns = time_ns;
    stream->state = state;
    stream->tid = tid;
    if (!capture->kernel)
        return;
    stream->at_start = stream->latest;
    bool timed = state == WTRACE_LOOP_WINDOWS || state == WTRACE_LOOP_FRAMES;
    capture->overdue_at_ns = timed ? time_ns + stream->overdue_ns : ~0ULL;
}

/* Fills in a span that ends with the totals of thread `tid`. It has usage only if it is the span
 * that was opened, and on that thread. */
static __always_inline void fill_span(struct wt_ctx_span *span, const struct wt_capture *capture,
                                      const struct wt_stream *stream, uint16_t kind,
                                      uint64_t start_ns, uint64_t end_ns, uint32_t tid)
{
    span->kind = kind;
    span->flags = 0;
    span->tid = tid;
    span->number = 0;
    span->start_ns = start_ns;
    span->end_ns = end_ns;
    __builtin_memset(span->declared_us, 0, sizeof span->declared_us);
    if (!capture->kernel || !tid || stream->tid != tid || stream->since_ns != start_ns)
        return;
    span->flags = WT_SPAN_HAS_USAGE;
    const uint64_t *latest = (const uint64_t *)&stream->latest;
    const uint64_t *at_start = (const uint64_t *)&stream->at_start;
    for (unsigned i = 0; i < sizeof span->usage / sizeof *latest; i++) {
        int64_t grown = (int64_t)(latest[i] - at_start[i]);
        ((uint64_t *)&span->usage)[i] = (uint64_t)(grown & ~(grown >> 63));
    }
}

/* The stream of a window or frame that the SDK numbered `fired`; a gap in the numbers is a loss. */
static __always_inline struct wt_stream *count_fired(struct wt_capture *capture, uint32_t index,
                                                     uint64_t fired)
{
    struct wt_stream *stream = stream_at(capture, index);
    if (!capture->on)
        return stream;
    if (!stream) {
        __sync_fetch_and_add(&capture->unplaced, 1);
        return NULL;
    }
    if (stream->last_fired)
        stream->lost += less(fired, stream->last_fired + 1);
    stream->last_fired = fired;
    return stream;
}

/* Builds the record in the ring buffer, or counts it as lost. */
static __always_inline void send_window(struct wt_capture *capture, struct wt_stream *stream,
                                        uint32_t index, const struct wtrace_window_data *data,
                                        uint32_t tid)
{
    if (!capture->on)
        return;
    struct wt_window_message *message = bpf_ringbuf_reserve(&wt_ring, sizeof *message, 0);
    if (!message) {
        stream->lost++;
        return;
    }
    message->head = (struct wt_message){.kind = WT_MESSAGE_WINDOW, .stream = (uint16_t)index};
    wt_window_build(&message->record, data);
    fill_span(&message->span, capture, stream, WT_SPAN_WINDOW, data->start_ns, data->end_ns, tid);
    submit(capture, message, sizeof *message);
}

#endif
