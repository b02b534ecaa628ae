#include "loader/drain/hang.h"

#include <bpf/bpf.h>

#include "analysis/account.h"
#include "analysis/definitions.h"
#include "loader/drain/loops.h"
#include "loader/drain/threads.h"
#include "loader/message.h"
#include <string.h>

#define LONGEST_PROMPT_NS (60 * WT_SECOND) /* the windows' pace says nothing of a prompt's */
#define SHOWN_FRAMES 24

static bool look_up(const struct wt_drain *drain, uint32_t tid, struct wt_thread *account)
{
    return !bpf_map_lookup_elem(drain->programs->threads_fd, &tid, account);
}

static void look_at_thread(const struct wt_drain *drain, struct wt_ctx_hang *hang, bool *polls)
{
    const struct wt_thread_history *thread = wt_history_find(&drain->history, hang->tid);
    struct wt_thread account;
    if (!look_up(drain, hang->tid, &account))
        return;
    hang->state = account.state;
    *polls = account.awaits_any && account.state == WT_CAUSE_SLEEP;
    if (account.state != WT_CAUSE_ON_CPU && account.state != WT_CAUSE_RUN_QUEUE)
        hang->stack = wt_stack_id(wt_blocked_stack(thread, account.ip, account.sp));
    else if (thread && wt_count(thread->samples))
        hang->stack =
            wt_stack_id(WT_AT(thread->samples, struct wt_sample, thread->samples->len - 1).stack);
}

/* A paused player has every thread waiting for something to do. */
static bool is_quiet(const struct wt_drain *drain, const struct wt_ctx_hang *hang)
{
    const struct wt_thread_history *loop = wt_history_find(&drain->history, hang->tid);
    GPtrArray *threads = wt_history_of_process(&drain->history, loop ? loop->tgid : 0, 0);
    uint64_t half_ns = (hang->time_ns - hang->start_ns) / 2, busy_ns = 0;
    bool is_held = false;
    for (size_t i = 0; i < threads->len; i++) {
        const struct wt_thread_history *thread = threads->pdata[i];
        struct wt_thread account;
        busy_ns +=
            (wt_count(thread->samples) - wt_first_after(thread->samples, hang->time_ns - half_ns)) *
            WT_SAMPLE_NS;
        is_held |= look_up(drain, thread->tid, &account) && account.state != WT_CAUSE_WAIT &&
                   account.state != WT_CAUSE_SLEEP && account.since_ns + half_ns < hang->time_ns;
    }
    g_ptr_array_unref(threads);
    return !is_held && busy_ns < half_ns / 5;
}

static void tell(const struct wt_drain *drain, const struct wt_ctx_hang *hang)
{
    wt_inform("hang: a %s has been open for %.1f s; thread %u is in state %s",
              wt_span_name(hang->span_kind), (double)(hang->time_ns - hang->start_ns) / 1e9,
              hang->tid, wt_state_name(hang->state));
    struct wt_definitions definitions = {0};
    wt_define_for(&definitions, drain->dictionary, WT_CTX_HANG, hang);
    struct wt_stack stack = wt_find_stack(&definitions, hang->stack);
    for (uint32_t i = 0; i < MIN(stack.depth, SHOWN_FRAMES); i++)
        wt_inform("    %s (%s)", stack.frames[i]->function, stack.frames[i]->module);
    wt_definitions_free(&definitions);
}

static void report(struct wt_drain *drain, uint16_t index, struct wt_ctx_hang hang)
{
    bool polls = false;
    look_at_thread(drain, &hang, &polls);
    const struct wt_probes *probes = wt_probes_of(drain->targets, drain->loops[index].cookie);
    if ((polls && probes && (probes->passive || !strcmp(probes->name, WT_LOOP_SOURCE))) ||
        (hang.state == WT_CAUSE_WAIT && wt_may_pause(drain, &drain->loops[index]) &&
         is_quiet(drain, &hang)))
        hang.state = WT_CAUSE_IDLE;
    struct wt_entry entry =
        wt_process_entry(WT_CTX_HANG, WT_COOKIE_PROCESS(drain->loops[index].cookie), hang.time_ns,
                         &hang, sizeof hang);
    entry.loop = index;
    wt_sinks_put(drain->sinks, &entry);
    if (hang.state == WT_CAUSE_IDLE)
        return;
    if (!drain->options->flight.to_folder) /* where its verdict tells of it */
        tell(drain, &hang);
    wt_sinks_put_incident(drain->sinks,
                          (struct wt_incident){WT_INCIDENT_OTHER, index, entry.process,
                                               hang.start_ns, hang.time_ns, ""},
                          "a hang");
}

void wt_report_hangs(struct wt_drain *drain, uint64_t now_ns)
{
    for (uint16_t i = 0; i < WT_MAX_LOOPS; i++) {
        volatile const struct wt_loop *shared = &drain->programs->capture->loops[i];
        struct wt_loop_view *loop = &drain->loops[i];
        struct wt_ctx_hang hang = {.start_ns = shared->since_ns,
                                   .time_ns = now_ns,
                                   .tid = shared->tid,
                                   .state = WT_NO_CAUSE};
        uint32_t state = loop->has_begun ? shared->state : WTRACE_LOOP_IDLE;
        if (state == WTRACE_LOOP_WINDOWS || state == WTRACE_LOOP_FRAMES)
            hang.span_kind = state == WTRACE_LOOP_WINDOWS ? WT_SPAN_WINDOW : WT_SPAN_FRAME;
        else if (state == WTRACE_LOOP_PROMPT)
            hang.span_kind = WT_SPAN_PROMPT;
        else
            continue;
        uint64_t limit_ns = drain->options->hang_ns;
        if (!limit_ns)
            limit_ns =
                state == WTRACE_LOOP_PROMPT ? LONGEST_PROMPT_NS : wt_pace_hang_ns(&loop->pace);
        if (now_ns < hang.start_ns || now_ns - hang.start_ns < limit_ns ||
            loop->hang_since_ns == hang.start_ns)
            continue;
        loop->hang_since_ns = hang.start_ns;
        report(drain, i, hang);
    }
}
