/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Frames from the calls of a program that has no probes: OpenGL's, or the function of --loop. A
 * process has one such loop, whose frame lasts from one call to the next. */
#include <linux/ptrace.h>

#include "bpf/calls/detail.h"
#include "bpf/frame.h"
#include "format/units.h"

#include <bpf/bpf_tracing.h>

#define LOOP_ID 0x63616c6c7300ULL
#define MOST_EVENTS 512 /* in a frame; the time of later ones is still counted */

struct process {
    uint64_t tgid, frames, paid_until_ns, is_refused;
    uint64_t events, declared_us[WTRACE_N_DECLARED];
    struct wtrace_event_data slots[MOST_EVENTS];
};

WT_MAP(calls_processes, ARRAY, WT_MAX_PROCESSES, uint32_t, struct process, 0);
WT_MAP(calls_open, LRU_HASH, 1024, uint32_t, uint64_t,
       0); /* when each thread's call began, in µs */

static __always_inline struct process *process_of(uint32_t cookie)
{
    struct process *process =
        bpf_map_lookup_elem(&calls_processes, &(uint32_t){WT_COOKIE_PROCESS(cookie)});
    uint64_t tgid = bpf_get_current_pid_tgid() >> 32;
    if (process && process->tgid != tgid) {
        __builtin_memset(process, 0, offsetof(struct process, slots));
        process->tgid = tgid;
    }
    return process;
}

static __always_inline bool is_too_often(struct wt_capture *capture, struct process *process,
                                         uint32_t cookie, uint64_t now)
{
    const uint64_t cost_ns = WT_SECOND / WT_MOST_CALLS_A_SECOND;
    if (process->is_refused ||
        within_ration(&process->paid_until_ns, now, cost_ns, WT_BURST_OF_CALLS * cost_ns))
        return process->is_refused;
    struct wt_adapter_message message = {{WT_MESSAGE_ADAPTER, WT_NO_LOOP, 0},
                                         (uint16_t)cookie,
                                         (uint16_t)(cookie >> 16),
                                         sizeof message};
    process->is_refused =
        capture->on && !bpf_ringbuf_output(&wt_ring, &message, sizeof message, BPF_RB_FORCE_WAKEUP);
    return true;
}

static __always_inline bool send_rows(struct wt_capture *capture, const struct wt_loop *loop,
                                      const struct frame *frame)
{
    SEND_IF_FITS(16);
    return send_frame(capture, loop, frame, MOST_EVENTS);
}

SEC("uprobe") int on_frame(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_get_attach_cookie(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    struct process *process = capture ? process_of(cookie) : NULL;
    if (!capture || !process)
        return 0;
    uint64_t now = target_now(capture);
    if (cookie >> 16 == WT_CALL_TICK && is_too_often(capture, process, cookie, now))
        return 0;
    uint32_t index = wt_loop_index(LOOP_ID, WT_TRACE_ROWS, (uint16_t)cookie);
    struct wt_loop *loop = count_fired(capture, index, 0);
    if (!loop)
        return 0;
    struct frame frame = {.data = {.frame = process->frames,
                                   .start_ns = loop->since_ns,
                                   .end_ns = now,
                                   .events = min_u64(process->events, MOST_EVENTS)},
                          .own_events = process->slots,
                          .index = index,
                          .tid = read_totals(capture, loop)};
    __builtin_memcpy(frame.data.declared_us, process->declared_us, sizeof process->declared_us);
    frame.slow = wt_frame_us(loop->since_ns, now) >= loop->rows_us;
    if (capture->on && loop->state == WTRACE_LOOP_FRAMES) {
        process->frames++;
        if (!(frame.slow && send_rows(capture, loop, &frame)) &&
            !send_frame(capture, loop, &frame, 0))
            loop->lost++;
    }
    process->events = 0;
    __builtin_memset(process->declared_us, 0, sizeof process->declared_us);
    open_span(capture, loop, WTRACE_LOOP_FRAMES, now, frame.tid);
    return 0;
}

/* The return probe is about to replace the return address, which a stack needs. */
static __always_inline void remember_return(const struct wt_capture *capture, struct pt_regs *regs,
                                            bool has_returned)
{
#ifdef __TARGET_ARCH_x86
    struct wt_thread *thread =
        capture->kernel ? thread_of((uint32_t)bpf_get_current_pid_tgid()) : NULL;
    uint64_t sp = PT_REGS_SP(regs);
    if (thread)
        thread->return_at = has_returned || bpf_probe_read_user(&thread->return_address, sizeof sp,
                                                                (const void *)sp)
                                ? 0
                                : sp;
#else
    (void)capture, (void)regs, (void)has_returned;
#endif
}

SEC("uprobe") int on_enter(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_get_attach_cookie(regs),
             tid = (uint32_t)bpf_get_current_pid_tgid();
    struct wt_capture *capture = capture_of_target(cookie);
    struct process *process = capture ? process_of(cookie) : NULL;
    if (!capture || !process)
        return 0;
    uint64_t now = target_now(capture), now_us = now / WT_US;
    remember_return(capture, regs, false);
    if (!is_too_often(capture, process, cookie, now))
        bpf_map_update_elem(&calls_open, &tid, &now_us, BPF_ANY);
    return 0;
}

static __always_inline void send_job(struct wt_capture *capture, uint32_t index,
                                     const struct wtrace_event_data *event, uint64_t start_us)
{
    uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
    struct wt_compile_message *message =
        reserve_context(capture, WT_MESSAGE_COMPILE, tid, sizeof *message);
    if (!message)
        return;
    message->head.loop = (uint16_t)index;
    message->compile = (struct wt_ctx_compile){
        .start_us = start_us, .finish_us = event->time_us, .tid = tid, .kind = WTRACE_JOB_PIPELINE};
    submit(capture, message, sizeof *message);
}

SEC("uretprobe") int on_return(struct pt_regs *regs)
{
    uint32_t cookie = (uint32_t)bpf_get_attach_cookie(regs),
             tid = (uint32_t)bpf_get_current_pid_tgid(), call = cookie >> 16;
    struct wt_capture *capture = capture_of_target(cookie);
    struct process *process = capture ? process_of(cookie) : NULL;
    uint64_t *open = bpf_map_lookup_elem(&calls_open, &tid), start_us = open ? *open : 0;
    if (!capture || !process || !open)
        return 0;
    *open = 0;
    remember_return(capture, regs, true);
    uint32_t index = wt_loop_index(LOOP_ID, 0, cookie);
    const struct wt_loop *loop = loop_at(capture, index);
    if (!loop || !start_us)
        return 0;

    /* OpenGL does not say which stage a shader is for, nor is its name a hash. */
    uint64_t end_us = target_now(capture) / WT_US, us = end_us - start_us;
    bool waits = call == WT_CALL_FINISH || call == WT_CALL_WAIT, is_aside = loop->tid != tid;
    struct wtrace_event_data event = {
        .type = WTRACE_PIPELINE_CREATION, .time_us = end_us, .a = start_us, .b = end_us};
    if (is_aside && !waits)
        send_job(capture, index, &event, start_us);
    if (waits) {
        event = (struct wtrace_event_data){.type = WTRACE_FINISH,
                                           .time_us = end_us,
                                           .a = call == WT_CALL_FINISH ? WTRACE_FINISH_FLUSH
                                                                       : WTRACE_FINISH_STALLED,
                                           .b = us};
        process->declared_us[WTRACE_DECLARED_GPU] += is_aside ? 0 : us;
    } else if (is_aside) {
        process->declared_us[WTRACE_DECLARED_BACKGROUND] += us;
    } else if (call == WT_CALL_COMPILE) {
        event = (struct wtrace_event_data){.type = WTRACE_REQUIRED_COMPILE,
                                           .time_us = end_us,
                                           .pipeline_hash = WT_UNKNOWN_STAGE,
                                           .a = start_us,
                                           .b = start_us,
                                           .c = end_us,
                                           .d = end_us};
        process->declared_us[WTRACE_DECLARED_COMPILE] += us;
    } else {
        process->declared_us[WTRACE_DECLARED_PIPELINE] += us;
    }
    uint64_t slot = is_aside ? MOST_EVENTS : process->events++;
    barrier_var(slot);
    if (slot < MOST_EVENTS) {
        barrier_var(slot);
        process->slots[slot] = event;
    }
    return 0;
}
