#include "loader/watch/hang.h"

#include <bpf/bpf.h>
#include <string.h>

#include "loader/clock.h"
#include "loader/say.h"

#define LONGEST_PROMPT_NS (60 * WT_SECOND) /* the windows' pace says nothing of a prompt's */

static void look_at_thread(const struct wt_streams *streams, struct wt_ctx_hang *hang)
{
    struct wt_thread thread;
    struct wt_raw_stack raw;
    if (bpf_map_lookup_elem(streams->attached->programs->threads_fd, &hang->tid, &thread))
        return;
    hang->state = thread.state;
    if (thread.state == WT_STATE_ON_CPU)
        hang->stack = wt_samples_latest_stack(streams->samples, hang->tid);
    else if (wt_kernel_parked_stack(streams->kernel, hang->tid, &raw))
        hang->stack = wt_unwind(streams->samples->unwinder, &raw);
}

static void report(struct wt_streams *streams, uint16_t index, struct wt_ctx_hang hang)
{
    struct wt_output *output = streams->output;
    look_at_thread(streams, &hang);
    wt_say("hang: a %s has been open for %.1f s; thread %u is in state %s",
           wt_span_name(hang.span_kind), (double)(hang.time_ns - hang.start_ns) / 1e9, hang.tid,
           wt_state_name(hang.state));
    const char *line = wt_stack_text(output->facts.stacks, hang.stack);
    for (const char *end; line && (end = strchr(line, '\n')); line = end + 1)
        wt_say("    %.*s", (int)(end - line), line);
    wt_samples_write(streams->samples, hang.start_ns, hang.time_ns);
    output->outlet.put(output->outlet.receiver,
                       &(struct wt_entry){WT_CTX_HANG, index, sizeof hang, hang.time_ns, &hang});
    wt_output_trigger(output, hang.start_ns, hang.time_ns, "a hang");
}

void wt_report_hangs(struct wt_streams *streams, uint64_t now_ns)
{
    for (uint16_t i = 0; i < WT_MAX_STREAMS; i++) {
        volatile const struct wt_stream *stream = &streams->attached->programs->capture->streams[i];
        struct wt_followed *followed = &streams->all[i];
        struct wt_ctx_hang hang = {.time_ns = now_ns, .state = WT_N_STATES};
        uint32_t state = followed->begun ? stream->state : WTRACE_LOOP_IDLE;
        if (state == WTRACE_LOOP_WINDOWS || state == WTRACE_LOOP_FRAMES)
            hang.span_kind = state == WTRACE_LOOP_WINDOWS ? WT_SPAN_WINDOW : WT_SPAN_FRAME;
        else if (state == WTRACE_LOOP_PROMPT)
            hang.span_kind = WT_SPAN_PROMPT;
        else
            continue;
        hang.start_ns = stream->since_ns;
        hang.tid = stream->tid;
        uint64_t limit_ns = streams->options->hang_ns;
        if (!limit_ns)
            limit_ns =
                state == WTRACE_LOOP_PROMPT ? LONGEST_PROMPT_NS : wt_pace_hang_ns(&followed->pace);
        if (now_ns < hang.start_ns || now_ns - hang.start_ns < limit_ns ||
            followed->hang_since_ns == hang.start_ns)
            continue;
        followed->hang_since_ns = hang.start_ns;
        report(streams, i, hang);
    }
}
