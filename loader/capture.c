#include "loader/capture.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "loader/clock.h"
#include "loader/say.h"
#include "loader/signals.h"
#include "loader/watch/hang.h"
#include "loader/watch/ring.h"

#define TICK_NS (200 * WT_MS) /* the files on disk are at most this far behind */

struct capture {
    const struct wt_options *options;
    struct wt_target *target;
    struct wt_launch *launch;
    struct wt_programs programs;
    struct wt_links links;
    struct wt_attached attached;
    struct wt_kernel kernel;
    struct wt_unwinder unwinder;
    struct wt_samples samples;
    struct wt_sums sums;
    struct wt_streams streams;
    struct wt_ring ring;
    struct wt_output output;
    uint64_t next_second_ns;
    bool refusal_told, failed;
};

static void wire(struct capture *capture, struct wt_survey *survey)
{
    const struct wt_outlet *outlet = &capture->output.outlet;
    wt_output_init(&capture->output, capture->options, &capture->unwinder.table);
    capture->attached.programs = capture->sums.programs = &capture->programs;
    capture->attached.survey = survey;
    capture->attached.links = &capture->links;
    capture->samples.unwinder = &capture->unwinder;
    capture->samples.outlet = capture->sums.outlet = outlet;
    capture->sums.kernel = capture->streams.kernel = &capture->kernel;
    capture->sums.target = capture->target;
    capture->streams.options = capture->options;
    capture->streams.attached = &capture->attached;
    capture->streams.output = &capture->output;
    capture->streams.samples = &capture->samples;
}

static struct wt_ctx_capture common_facts(const struct capture *capture)
{
    struct wt_ctx_capture facts = {
        .pid = (uint32_t)capture->target->pid,
        .start_ns = wt_target_now(capture->target),
        .start_unix_ns = wt_clock_ns(CLOCK_REALTIME),
        .slow_us = capture->options->slow_us,
        .ring_kib = capture->options->ring_kib,
        .kernel_states = capture->kernel.states,
        .tracer_version = WTRACE_VERSION,
    };
    struct utsname kernel;
    uname(&kernel);
    snprintf(facts.kernel_release, sizeof facts.kernel_release, "%.63s", kernel.release);
    memcpy(facts.comm, capture->target->comm, sizeof facts.comm);
    memcpy(facts.exe, capture->target->exe, sizeof facts.exe);
    return facts;
}

static void tell_refusal(struct capture *capture, uint64_t now_ns)
{
    const char *refusal = capture->attached.survey->refusal;
    if (!*refusal || capture->refusal_told)
        return;
    char sentence[600];
    snprintf(sentence, sizeof sentence, "Not traced: %s.", refusal);
    wt_output_note(&capture->output, now_ns, sentence);
    capture->refusal_told = true;
}

static void announce(const struct capture *capture)
{
    const struct wt_ctx_capture *first = capture->output.facts.first;
    bool windows = first[WT_TRACE_WINDOWS].trace_kind, frames = first[WT_TRACE_ROWS].trace_kind;
    wt_say("tracing %d (%.16s): %s from %s%s", capture->target->pid, capture->target->comm,
           !frames   ? "windows"
           : windows ? "windows and frames"
                     : "frames",
           first[windows ? WT_TRACE_WINDOWS : WT_TRACE_ROWS].source,
           capture->kernel.bpf ? ", with the kernel's causes" : "");
}

/* No file is touched until every probe is attached, and one flag then starts them all. */
static int start(struct capture *capture)
{
    if (wt_programs_open(&capture->programs, capture->target, capture->options->ring_kib) ||
        wt_ring_open(&capture->ring, &capture->streams, &capture->sums))
        return -1;
    wt_streams_prepare(&capture->streams);
    if (capture->options->kernel)
        wt_kernel_attach(&capture->kernel, &capture->programs, &capture->links);
    if (capture->kernel.bpf)
        wt_unwinder_update(&capture->unwinder, capture->target->thread);
    if (wt_attached_update(&capture->attached, capture->target))
        return -1;
    capture->streams.facts = common_facts(capture);
    uint64_t now_ns = capture->streams.facts.start_ns;
    wt_streams_describe(&capture->streams);
    for (size_t i = 0; i < capture->kernel.n_notes; i++)
        wt_output_note(&capture->output, now_ns, capture->kernel.notes[i]);
    tell_refusal(capture, now_ns);
    if (wt_output_open(&capture->output, now_ns))
        return -1;
    capture->programs.capture->on = 1;
    capture->next_second_ns = now_ns + WT_SECOND;
    announce(capture);
    if (capture->launch)
        wt_launch_release(capture->launch);
    malloc_trim(0); /* loading has read the kernel's BTF, and is done with it */
    return 0;
}

/* The target may have opened a library or run another program. */
static void follow_code(struct capture *capture, uint64_t now_ns)
{
    struct wt_target *target = capture->target;
    if (!wt_target_refresh(target))
        return;
    capture->programs.capture->clock_offset_ns = target->clock_offset_ns;
    wt_survey_scan(capture->attached.survey, target->thread);
    if (wt_attached_update(&capture->attached, target) && !wt_target_has_exited(target)) {
        wt_output_note(&capture->output, now_ns, "Some of the target's probes are not traced.");
        capture->failed = true;
    }
    tell_refusal(capture, now_ns);
    if (capture->kernel.bpf)
        wt_unwinder_update(&capture->unwinder, target->thread);
}

static int tick(struct capture *capture, uint64_t now_ns)
{
    wt_report_hangs(&capture->streams, now_ns);
    if (now_ns >= capture->next_second_ns) {
        capture->next_second_ns = now_ns + WT_SECOND - TICK_NS / 2;
        wt_sums_drain(&capture->sums, now_ns);
        wt_streams_end_second(&capture->streams, now_ns);
    }
    if (!capture->options->live)
        wt_output_show_progress(&capture->output,
                                (double)(now_ns - capture->streams.facts.start_ns) / 1e9);
    else if (fflush(stdout))
        return wt_fail("cannot write the live view: %s", strerror(errno));
    return wt_output_tick(&capture->output, now_ns);
}

static enum wt_end run(struct capture *capture)
{
    /* The first ticks come quickly: a command that has just started is still mapping libraries. */
    uint64_t start_ns = wt_clock_ns(CLOCK_MONOTONIC), tick_ns = TICK_NS / 32;
    uint64_t next_tick_ns = start_ns + tick_ns;
    uint64_t duration_ns = capture->options->duration_ns;
    uint64_t end_ns = duration_ns ? start_ns + duration_ns : UINT64_MAX;
    for (;;) {
        uint64_t own_ns = wt_clock_ns(CLOCK_MONOTONIC), now_ns = wt_target_now(capture->target);
        if (wt_stop_requested())
            return WT_END_SIGNAL;
        if (wt_target_has_exited(capture->target))
            return WT_END_TARGET_EXIT;
        if (own_ns >= end_ns)
            return WT_END_DURATION;
        if (capture->launch)
            wt_launch_release(capture->launch);
        bool due = own_ns >= next_tick_ns;
        if (due) {
            follow_code(capture, now_ns);
            wt_attached_tick(&capture->attached, false);
        }
        wt_streams_poll(&capture->streams, now_ns);
        bool more = wt_ring_drain(&capture->ring);
        if (wt_take_excerpt_request())
            wt_output_trigger(&capture->output, now_ns, now_ns, "SIGUSR1");
        if (due && tick(capture, now_ns))
            return WT_END_WRITE_ERROR;
        if (due) {
            tick_ns *= tick_ns < TICK_NS ? 2 : 1;
            next_tick_ns = own_ns + tick_ns;
        }
        if (!more)
            wt_ring_wait(&capture->ring, (next_tick_ns < end_ns ? next_tick_ns : end_ns) - own_ns);
    }
}

/* The flag ends the capture before the first detach; programs in flight end with the last. */
static uint64_t stop(struct capture *capture)
{
    wt_attached_tick(&capture->attached, true);
    capture->programs.capture->on = 0;
    uint64_t now_ns = wt_target_now(capture->target);
    wt_streams_poll(&capture->streams, now_ns);
    wt_ring_drain(&capture->ring);
    wt_sums_drain(&capture->sums, now_ns);
    wt_sums_put_remainders(&capture->sums, now_ns);
    wt_links_detach(&capture->links);
    while (wt_ring_drain(&capture->ring))
        continue;
    wt_streams_poll(&capture->streams, now_ns);
    return now_ns;
}

int wt_capture_run(const struct wt_options *options, struct wt_target *target,
                   struct wt_survey *survey, struct wt_launch *launch, enum wt_end *end)
{
    struct capture *capture = wt_need(calloc(1, sizeof *capture));
    explicit_bzero(&capture->samples, sizeof capture->samples); /* resident now, not bit by bit */
    capture->options = options;
    capture->target = target;
    capture->launch = launch;
    wire(capture, survey);

    uint64_t now_ns = 0;
    *end = WT_END_WRITE_ERROR;
    if (!start(capture)) {
        *end = run(capture);
        now_ns = stop(capture);
    }
    bool failed = wt_output_close(&capture->output, *end, now_ns) || capture->failed;

    wt_links_detach(&capture->links);
    wt_ring_close(&capture->ring);
    wt_attached_unload(&capture->attached);
    wt_kernel_unload(&capture->kernel);
    wt_programs_close(&capture->programs);
    wt_streams_free(&capture->streams);
    wt_unwinder_free(&capture->unwinder);
    free(capture);
    return failed || *end == WT_END_WRITE_ERROR ? -1 : 0;
}
