/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * The sampling tick: stacks of threads on the CPU, and the accounts of those that never leave it.
 */
#include <linux/bpf_perf_event.h>

#include "bpf/kernel/stack.h"
#include "bpf/kernel/thread.h"

#include <bpf/bpf_tracing.h>

SEC("perf_event")
int on_tick(struct bpf_perf_event_data *event)
{
    struct wt_capture *capture = capture_if_current();
    uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
    struct wt_thread *thread = capture ? thread_of(tid) : NULL;
    if (!thread)
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();
    struct user_regs regs = user_regs_of(task);
    uint64_t now = target_now(capture);
    if (regs.syscall >= 0 || regs.ip == PT_REGS_IP(&event->regs))
        thread->in_fault = 0;
    settle(capture, thread, task, now);
    report_if_due(thread, now);

    /* Whether a span is slow is known only at its end, so the loader sorts out the loop's. */
    if (!thread->is_loop && (now < capture->overdue_at_ns || !may_send_worker_stack(capture, now)))
        return 0;
    struct wt_sample_message *message =
        reserve_context(capture, WT_MESSAGE_SAMPLE, sizeof *message);
    if (!message)
        return 0;
    message->sample =
        (struct wt_ctx_sample){.time_ns = now, .period_ns = 1000000000 / WT_SAMPLE_HZ, .tid = tid};
    message->is_loop = thread->is_loop;
    message->stack.unreadable = 0;
    copy_stack(&message->stack, &regs);
    submit(capture, message, sizeof *message);
    return 0;
}
