#include "loader/capture.h"

#include <malloc.h>
#include <sys/epoll.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "loader/clock.h"
#include "loader/drain/gaps.h"
#include "loader/drain/loops.h"
#include "loader/drain/requests.h"
#include "loader/follow.h"
#include "loader/message.h"
#include "loader/signals.h"

#define TICK_NS (200 * WT_MS) /* the files on disk are at most this far behind */
#define SILENT_CPU_NS (2 * WT_SECOND)

struct capture {
    const struct wt_options *options;
    struct wt_family *family;
    struct wt_launch *launch;
    struct wt_programs programs;
    struct wt_links links;
    struct wt_kernel kernel;
    struct wt_targets targets;
    struct wt_follower follower;
    struct wt_dictionary dictionary;
    struct wt_drain drain;
    struct wt_sinks sinks;
    bool has_told_silence;
    bool is_passive; /* all that it found at the start is */
    bool is_deaf;    /* to the family's events, for a moment */
};

static void wake_on(const struct capture *capture, int operation, int fd, uint32_t events)
{
    epoll_ctl(capture->follower.epoll, operation, fd, &(struct epoll_event){.events = events});
}

static struct wt_ctx_capture common_facts(const struct capture *capture)
{
    struct wt_ctx_capture facts = {
        .start_ns = wt_targets_now(&capture->targets),
        .start_unix_ns = wt_clock_ns(CLOCK_REALTIME),
        .slow_us = capture->options->slow_us,
        .ring_kib = capture->options->ring_kib,
        .watched = capture->kernel.causes,
        .launched = capture->launch != NULL,
        .tracer_version = WTRACE_VERSION,
    };
    struct utsname kernel;
    uname(&kernel);
    g_strlcpy(facts.kernel_release, kernel.release, sizeof facts.kernel_release);
    return facts;
}

/* A file is made at once for each kind of trace that is sure to come; failing that, that may. */
static const struct wt_ctx_capture *choose_first_files(struct capture *capture)
{
    struct wt_loop_facts *first = capture->sinks.facts.first;
    for (int passive = 0; passive < 2 && !first[WT_TRACE_WINDOWS].capture.trace_kind &&
                          !first[WT_TRACE_ROWS].capture.trace_kind;
         passive++) {
        capture->is_passive = passive;
        for (uint32_t cookie = 0; cookie < WT_COOKIE(WT_MAX_PROCESSES, 0); cookie++) {
            const struct wt_probes *probes = wt_probes_of(&capture->targets, cookie);
            if (!probes || probes->passive != passive ||
                !capture->targets.all[WT_COOKIE_PROCESS(cookie)]
                     ->attached_to[WT_COOKIE_BINARY(cookie)])
                continue;
            for (uint32_t kind = WT_TRACE_WINDOWS; kind <= WT_TRACE_ROWS; kind++)
                if (probes->kinds & WT_KIND_BIT(kind) && !first[kind].capture.trace_kind)
                    first[kind] = (struct wt_loop_facts){wt_facts_of(&capture->drain, cookie, kind),
                                                         WT_COOKIE_PROCESS(cookie), true};
        }
    }
    return &first[first[WT_TRACE_WINDOWS].capture.trace_kind ? WT_TRACE_WINDOWS : WT_TRACE_ROWS]
                .capture;
}

static void announce(const struct capture *capture, const struct wt_ctx_capture *first)
{
    const char *causes = capture->kernel.bpf ? ", with the kernel's causes" : "";
    bool has_frames = capture->sinks.facts.first[WT_TRACE_ROWS].capture.trace_kind;
    if (wt_watches_many(capture->options))
        wt_inform("tracing all that can be traced in %s, now and later%s",
                  capture->family->cgroup ? capture->family->cgroup : "this machine", causes);
    else
        wt_inform("tracing %u (%s): %s from %s%s", first->pid, first->comm,
                  !has_frames                             ? "windows"
                  : first->trace_kind == WT_TRACE_WINDOWS ? "windows and frames"
                                                          : "frames",
                  first->source, causes);
}

static bool has_target(const struct capture *capture)
{
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++)
        if (capture->targets.all[i])
            return true;
    return false;
}

/* The library or child in which probes were seen may have gone again while the programs loaded. */
static void await_target(struct capture *capture)
{
    struct wt_family *family = capture->family;
    uint64_t from_ns = wt_clock_ns(CLOCK_MONOTONIC), most_ns = capture->options->duration_ns;
    while (family->root && !capture->launch && !has_target(capture) && !capture->follower.failed &&
           wt_family_is_alive(family) && !wt_stop_requested() &&
           (!most_ns || wt_clock_ns(CLOCK_MONOTONIC) - from_ns < most_ns)) {
        epoll_wait(capture->follower.epoll, (struct epoll_event[8]){0}, 8, TICK_NS / WT_MS);
        wt_follow(&capture->follower, true);
    }
}

/* No file is touched until every probe is attached, and one flag then starts them all. */
static int start(struct capture *capture)
{
    if (wt_programs_open(&capture->programs, capture->options->ring_kib) ||
        wt_drain_open(&capture->drain))
        return -1;
    /* Edge-triggered, or any message in the ring would count as a wake-up. */
    wake_on(capture, EPOLL_CTL_ADD, capture->programs.ring_fd, EPOLLIN | EPOLLET);
    wake_on(capture, EPOLL_CTL_ADD, wt_family_fd(capture->family), EPOLLIN | EPOLLET);
    wake_on(capture, EPOLL_CTL_ADD, wt_signals_fd(), EPOLLIN | EPOLLET);
    if (capture->launch) {
        wake_on(capture, EPOLL_CTL_ADD, capture->launch->greetings, EPOLLIN);
        capture->launch->has_begun = &capture->programs.capture->loops[0].trace_kind;
    }
    if (capture->options->kernel)
        wt_kernel_attach(&capture->kernel, &capture->programs, &capture->links);
    if (wt_watches_many(capture->options))
        wt_targets_use_clock_of(&capture->targets, wt_clock_offset_ns(getpid()));
    wt_family_review(capture->family);
    wt_follow(&capture->follower, false);
    await_target(capture);
    capture->drain.stacks.family = capture->family;
    capture->drain.stacks.offset_ns = capture->targets.offset_ns;
    capture->drain.facts = common_facts(capture);
    const struct wt_ctx_capture *first = choose_first_files(capture);
    uint64_t start_ns = capture->drain.facts.start_ns;
    if (capture->follower.failed)
        return -1;
    if (!first->trace_kind && capture->family->root)
        return wt_fail(wt_family_is_alive(capture->family)
                           ? "the probes of process %d were gone before the attach"
                           : "process %d ended before the attach",
                       capture->family->root);
    for (size_t i = 0; i < capture->kernel.n_notes; i++)
        wt_sinks_put_note(&capture->sinks, start_ns, "%s", capture->kernel.notes[i]);
    if (wt_sinks_open(&capture->sinks, start_ns))
        return -1;
    capture->programs.capture->on = capture->follower.is_running = true;
    for (uint32_t process = 0; process < WT_MAX_PROCESSES; process++)
        if (capture->targets.all[process])
            wt_put_target(&capture->drain, process);
    if (capture->family->awaited_from_ns)
        wt_note_gap(&capture->drain, WT_NOT_A_TARGET, 0, capture->family->awaited_from_ns,
                    wt_clock_ns(CLOCK_MONOTONIC));
    announce(capture, first);
    malloc_trim(0); /* loading has read the kernel's BTF, and is done with it */
    return 0;
}

/* A target that works in some other way than through what we probe must not pass for idle. */
static void mention_silence(struct capture *capture, uint64_t now_ns)
{
    for (size_t i = 0; i < WT_MAX_PROCESSES && !capture->has_told_silence && !capture->drain.spans;
         i++) {
        const struct wt_traced *traced = capture->targets.all[i];
        uint64_t used_ns = traced ? wt_cpu_time_ns(traced->target.pid) : 0;
        if (!traced || used_ns < traced->cpu_before_ns + SILENT_CPU_NS ||
            wt_oldest_open_ns(&capture->drain) != UINT64_MAX)
            continue;
        capture->has_told_silence = true;
        wt_sinks_put_note(
            &capture->sinks, now_ns,
            "%s (pid %d) has used %.0f s of CPU without beginning a window or frame. Unless it is "
            "still loading, its loop is not one that these probes see: start a Vulkan program with "
            "WTRACE_VULKAN=1, or name the loop's function with --loop.",
            traced->target.comm, traced->target.pid,
            (double)(used_ns - traced->cpu_before_ns) / 1e9);
    }
}

/* A launcher may be gone before its program has loaded anything. */
static bool is_over(const struct capture *capture, size_t living)
{
    bool has_recorded = capture->programs.capture->loops[0].trace_kind;
    return capture->family->root && !living && !capture->family->has_waiting_child &&
           !wt_live_thread(capture->family->root) &&
           (has_recorded || !wt_family_is_alive(capture->family));
}

/* A helper that only looks at the GPU maps the same libraries as a game, which may come later. A
 * wrapper, too, may have a function of the name that --loop gives. */
static bool must_hold(const struct capture *capture)
{
    return capture->launch && !capture->launch->is_released &&
           !capture->programs.capture->loops[0].trace_kind &&
           (capture->is_passive || capture->options->loop);
}

/* On a machine that starts many other processes, their events are taken in batches. */
static void rest(struct capture *capture, uint64_t ns, bool is_noisy)
{
    int ms = (int)((ns + WT_MS - 1) / WT_MS);
    if (is_noisy != capture->is_deaf)
        wake_on(capture, EPOLL_CTL_MOD, wt_family_fd(capture->family),
                is_noisy ? 0 : EPOLLIN | EPOLLET);
    capture->is_deaf = is_noisy;
    epoll_wait(capture->follower.epoll, (struct epoll_event[8]){0}, 8,
               is_noisy || capture->family->has_waiting_child ? MIN(ms, WT_CHILD_WAIT_MS) : ms);
}

static int tick(struct capture *capture, uint64_t now_ns)
{
    wt_kernel_tick(&capture->kernel, &capture->programs, now_ns);
    wt_drain_tick(&capture->drain, now_ns);
    if (capture->family->root)
        mention_silence(capture, now_ns);
    return wt_sinks_tick(&capture->sinks, now_ns);
}

static enum wt_end run(struct capture *capture)
{
    /* The first ticks come quickly, so that the files soon show that it works. */
    uint64_t start_ns = wt_clock_ns(CLOCK_MONOTONIC), tick_ns = TICK_NS / 32,
             next_tick_ns = start_ns + tick_ns;
    uint64_t end_ns =
        capture->options->duration_ns ? start_ns + capture->options->duration_ns : UINT64_MAX;
    for (bool more = false;;) {
        uint64_t own_ns = wt_clock_ns(CLOCK_MONOTONIC), now_ns = wt_targets_now(&capture->targets);
        bool is_tick = own_ns >= next_tick_ns;
        bool is_holding = must_hold(capture);
        if (capture->launch && !is_holding)
            wt_launch_release(capture->launch);
        if (wt_stop_requested() || capture->drain.is_refused)
            return WT_END_SIGNAL;
        if (own_ns >= end_ns)
            return WT_END_DURATION;
        bool is_noisy = wt_follow(&capture->follower, is_tick);
        if (is_over(capture, wt_reap_targets(&capture->follower, is_tick && !more, now_ns)))
            return WT_END_TARGET_EXIT;
        more = wt_drain_ring(&capture->drain, now_ns);
        if (is_tick && !more)
            wt_targets_tick(&capture->targets, false);
        if (wt_take_excerpt_request())
            wt_sinks_put_incident(&capture->sinks,
                                  (struct wt_incident){WT_INCIDENT_OTHER, WT_NO_LOOP,
                                                       WT_ANY_PROCESS, now_ns, now_ns, ""},
                                  "SIGUSR1");
        if (is_tick) {
            if (tick(capture, now_ns))
                return WT_END_WRITE_ERROR;
            tick_ns *= tick_ns < TICK_NS ? 2 : 1;
            next_tick_ns = own_ns + tick_ns;
        }
        if (is_holding)
            wt_launch_advance(capture->launch);
        else if (!more && !capture->drain.is_refused)
            rest(capture, MIN(next_tick_ns, end_ns) - own_ns, is_noisy);
    }
}

static void detach(struct capture *capture)
{
    wt_targets_give_links(&capture->targets, &capture->links);
    wt_links_detach(&capture->links);
}

/* The flag ends the capture before the first detach; programs in flight end with the last. */
static uint64_t stop(struct capture *capture, enum wt_end end)
{
    if (end == WT_END_TARGET_EXIT) /* for the gaps of its last moments */
        wt_follow(&capture->follower, false);
    capture->programs.capture->on = 0;
    uint64_t now_ns = wt_targets_now(&capture->targets);
    wt_drain_ring(&capture->drain, now_ns);
    wt_targets_tick(&capture->targets, true);
    wt_drain_remainders(&capture->drain, WT_ANY_PROCESS, now_ns);
    detach(capture);
    while (wt_drain_ring(&capture->drain, now_ns))
        continue;
    wt_put_requests(&capture->drain, UINT64_MAX);
    wt_put_gaps(&capture->drain, WT_ANY_PROCESS, false);
    return now_ns;
}

int wt_capture_run(const struct wt_options *options, struct wt_family *family,
                   struct wt_launch *launch, struct wt_exporter *exporter, enum wt_end *end)
{
    struct capture *capture = g_new0(struct capture, 1);
    capture->options = capture->drain.options = options;
    capture->family = family;
    capture->launch = launch;
    capture->follower = (struct wt_follower){.family = family,
                                             .launch = launch,
                                             .targets = &capture->targets,
                                             .drain = &capture->drain,
                                             .epoll = epoll_create1(EPOLL_CLOEXEC)};
    capture->drain.programs = &capture->programs;
    capture->drain.kernel = &capture->kernel;
    capture->drain.targets = &capture->targets;
    capture->drain.sinks = &capture->sinks;
    capture->drain.dictionary = &capture->dictionary;
    wt_dictionary_init(&capture->dictionary);
    wt_targets_init(&capture->targets, &capture->programs, options);
    capture->targets.outlet = wt_drain_outlet(&capture->drain);
    wt_sinks_init(&capture->sinks, options, &capture->dictionary, exporter);

    uint64_t now_ns = 0;
    *end = WT_END_WRITE_ERROR;
    if (!start(capture)) {
        *end = run(capture);
        now_ns = stop(capture, *end);
    }
    bool failed = wt_sinks_close(&capture->sinks, *end, now_ns) || capture->follower.failed ||
                  capture->drain.is_refused;
    detach(capture);
    wt_drain_close(&capture->drain);
    wt_targets_free(&capture->targets);
    wt_kernel_unload(&capture->kernel);
    if (launch)
        launch->has_begun = NULL;
    wt_programs_close(&capture->programs);
    wt_dictionary_free(&capture->dictionary);
    close(capture->follower.epoll);
    g_free(capture);
    return failed || *end == WT_END_WRITE_ERROR ? -1 : 0;
}
