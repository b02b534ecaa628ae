/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * For every source of windows or frames: find the loop, open and close its spans, count its
 * losses and send its records.
 */
#ifndef WT_BPF_LOOP_H
#define WT_BPF_LOOP_H

#include "bpf/maps.h"

/* NULL in any other process than the probe's, such as a child that shares its memory. The first
 * hit learns the id by which the scheduler knows it, whichever namespaces are between. */
static __always_inline struct wt_capture *capture_of_target(uint32_t cookie)
{
    struct wt_capture *capture = the_capture();
    if (!capture)
        return NULL;
    struct wt_process *process = process_at(capture, WT_COOKIE_PROCESS(cookie));
    uint32_t tgid = (uint32_t)(bpf_get_current_pid_tgid() >> 32);
    struct bpf_pidns_info own;
    if (!process->tgid &&
        !bpf_get_ns_current_pid_tgid(process->pid_ns_dev, process->pid_ns_ino, &own, sizeof own) &&
        own.tgid == process->own_tgid) {
        uint32_t is_taken = capture->targets[wt_target_slot(tgid, 0)] != 0;
        capture->targets[wt_target_slot(tgid, is_taken)] = tgid << 8 | WT_COOKIE_PROCESS(cookie);
        process->tgid = tgid;
    }
    return process->tgid == tgid ? capture : NULL;
}

static __always_inline struct wt_loop *loop_at(struct wt_capture *capture, uint64_t index)
{
    /* The barriers keep the check before the multiplication, where Linux 6.1's verifier sees it. */
    barrier_var(index);
    if (index >= WT_MAX_LOOPS)
        return NULL;
    barrier_var(index);
    return &capture->loops[index];
}

/* The first slot that is unused, or with `closed` the first whose loop has closed. */
__weak __noinline uint32_t wt_take_slot(uint64_t id, uint32_t trace_kind, uint32_t cookie,
                                        uint32_t closed)
{
    struct wt_capture *capture = the_capture();
    for (uint32_t i = 0; capture && i < WT_MAX_LOOPS; i++) {
        struct wt_loop *loop = &capture->loops[i];
        uint64_t was = loop->id;
        /* A renderer's first probes can fire on two threads at once. */
        if (was == id && WT_COOKIE_PROCESS(loop->cookie) == WT_COOKIE_PROCESS(cookie))
            return i;
        if (closed ? loop->state != WTRACE_LOOP_CLOSED || loop->trace_kind != trace_kind
                   : was > WT_FREE_SLOT)
            continue;
        uint64_t seen = __sync_val_compare_and_swap(&loop->id, was, id);
        if (seen != was && seen != id)
            continue;
        loop->last_fired = loop->since_ns = 0;
        loop->state = WTRACE_LOOP_IDLE;
        loop->cookie = cookie;
        loop->trace_kind = trace_kind;
        return i;
    }
    return WT_NO_LOOP;
}

/* The loop's index, or WT_NO_LOOP. A `trace_kind` of 0 only looks; another adds it. */
__weak __noinline uint32_t wt_loop_index(uint64_t id, uint32_t trace_kind, uint32_t cookie)
{
    struct wt_capture *capture = the_capture();
    if (!capture || !id)
        return WT_NO_LOOP;
    for (uint32_t i = 0; i < WT_MAX_LOOPS && capture->loops[i].id; i++)
        if (capture->loops[i].id == id &&
            WT_COOKIE_PROCESS(capture->loops[i].cookie) == WT_COOKIE_PROCESS(cookie))
            return i;
    uint32_t index = trace_kind ? wt_take_slot(id, trace_kind, cookie, false) : WT_NO_LOOP;
    return trace_kind && index == WT_NO_LOOP ? wt_take_slot(id, trace_kind, cookie, true) : index;
}

/* Reads the calling thread's running totals, and returns its id. */
static __always_inline uint32_t read_totals_into(struct wt_totals *totals,
                                                 struct wt_capture *capture, uint32_t cookie)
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
        thread->since_ns = thread->watched_ns = target_now(capture);

    /* A tick or a switch can come in the middle of this. */
    for (int attempt = 0; attempt < 3; attempt++) {
        uint32_t version = thread->version;
#pragma clang loop unroll(disable)
        for (int state = 0; state < WT_N_CAUSES; state++)
            totals->state_ns[state] = thread->state_ns[state];
        uint64_t now = target_now(capture), running_ns = now - thread->since_ns;
        uint64_t fault_ns = running_ns - growth(thread->fault_debt_ns, running_ns);
        totals->state_ns[WT_CAUSE_ON_CPU] += running_ns - fault_ns;
        totals->state_ns[WT_CAUSE_PAGE_FAULT] += fault_ns;
        thread->totals_read_ns = now;
        if (version == thread->version)
            break;
    }
    const struct wt_process *process = process_at(capture, WT_COOKIE_PROCESS(cookie));
    totals->major_faults = process->major_faults;
    totals->minor_faults = process->minor_faults;
    totals->disk_bytes = process->disk_bytes;
    return tid;
}

static __always_inline uint32_t read_totals(struct wt_capture *capture, struct wt_loop *loop)
{
    return read_totals_into(&loop->latest, capture, loop->cookie);
}

/* A span opens at `time_ns`, with the totals that read_totals() last took on thread `tid`. */
static __always_inline void open_span(const struct wt_capture *capture, struct wt_loop *loop,
                                      uint32_t state, uint64_t time_ns, uint32_t tid)
{
    loop->since_ns = time_ns;
    loop->state = state;
    loop->tid = tid;
    if (capture->kernel)
        loop->at_start = loop->latest;
}

/* Fills in a span that ends with the totals of thread `tid`. Its states mean something only if it
 * was opened on that thread. */
static __always_inline void fill_span(struct wt_span_facts *span, const struct wt_capture *capture,
                                      const struct wt_loop *loop, uint16_t kind, uint64_t start_ns,
                                      uint64_t end_ns, uint32_t tid)
{
    span->kind = kind;
    span->cookie = (uint16_t)loop->cookie;
    span->is_whole = capture->kernel && tid && loop->since_ns == start_ns;
    span->flags = span->is_whole && loop->tid == tid ? WT_SPAN_HAS_USAGE : 0;
    span->number = 0;
    span->start_ns = start_ns;
    span->end_ns = end_ns;
    __builtin_memset(span->declared_us, 0, sizeof span->declared_us);
    if (!span->is_whole)
        return;
    const uint64_t *latest = (const uint64_t *)&loop->latest;
    const uint64_t *at_start = (const uint64_t *)&loop->at_start;
#pragma clang loop unroll(disable)
    for (unsigned i = 0; i < sizeof span->usage / sizeof *latest; i++)
        ((uint64_t *)&span->usage)[i] = growth(at_start[i], latest[i]);
}

/* The loop of a window or frame that the SDK numbered `fired`; a gap in the numbers is a loss. */
static __always_inline struct wt_loop *count_fired(struct wt_capture *capture, uint32_t index,
                                                   uint64_t fired)
{
    struct wt_loop *loop = loop_at(capture, index);
    if (!capture->on)
        return loop;
    if (!loop) {
        __sync_fetch_and_add(&capture->unplaced, 1);
        return NULL;
    }
    if (loop->last_fired && fired > loop->last_fired)
        loop->lost += fired - loop->last_fired - 1;
    loop->last_fired = fired;
    return loop;
}

/* Builds the record in the ring buffer, or counts it as lost. */
static __always_inline void send_window(struct wt_capture *capture, struct wt_loop *loop,
                                        uint32_t index, const struct wtrace_window_data *data,
                                        uint32_t tid)
{
    if (!capture->on)
        return;
    struct wt_window_message *message = bpf_ringbuf_reserve(&wt_ring, sizeof *message, 0);
    if (!message) {
        loop->lost++;
        return;
    }
    message->head = (struct wt_message){WT_MESSAGE_WINDOW, (uint16_t)index, tid};
    wt_window_build(&message->record, data);
    fill_span(&message->span, capture, loop, WT_SPAN_WINDOW, data->start_ns, data->end_ns, tid);
    submit(capture, message, sizeof *message);
}

#endif
