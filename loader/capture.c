#include "loader/capture.h"

#include <errno.h>
#include <malloc.h>
#include <sys/epoll.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "loader/clock.h"
#include "loader/drain/loops.h"
#include "loader/drain/requests.h"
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
    struct wt_dictionary dictionary;
    struct wt_drain drain;
    struct wt_sinks sinks;
    int epoll;
    bool is_running, failed, has_told_silence;
    bool is_passive; /* all that it found at the start is */
    char told_refusal[sizeof((struct wt_targets *)0)->refusal];
};

static void wake_on(const struct capture *capture, int fd, uint32_t events)
{
    epoll_ctl(capture->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = events});
}

static void take_news(pid_t pid, unsigned news, uint64_t exec_ns, void *context)
{
    struct capture *capture = context;
    bool failed = false;
    uint32_t index = wt_targets_update(&capture->targets, pid, news & WT_NEWS_BORN, &failed);
    capture->failed |= failed;
    if (failed && capture->is_running)
        wt_sinks_put_note(&capture->sinks, wt_targets_now(&capture->targets),
                          "Some of the probes of process %d are not traced.", pid);
    if (index == WT_NOT_A_TARGET)
        return;
    if (news & WT_NEWS_EXEC)
        wt_targets_close_loops(&capture->targets, index, exec_ns);
    wake_on(capture, capture->targets.all[index]->target.pidfd, EPOLLIN | EPOLLET);
    if (capture->kernel.bpf)
        wt_stacks_learn(&capture->drain.stacks, (uint32_t)pid);
}

static void follow_family(struct capture *capture, bool is_tick)
{
    wt_family_poll(capture->family, is_tick, take_news, capture);
    for (size_t i = 0; is_tick && i < WT_MAX_PROCESSES; i++) {
        const struct wt_traced *traced = capture->targets.all[i];
        if (traced && !traced->has_ended && wt_target_has_lost_thread(&traced->target))
            take_news(traced->target.pid, 0, 0, capture);
    }
    if (strcmp(capture->targets.refusal, capture->told_refusal) != 0) {
        strcpy(capture->told_refusal, capture->targets.refusal); // NOLINT: they have one size
        wt_sinks_put_note(&capture->sinks, wt_targets_now(&capture->targets), "Not traced: %s.",
                          capture->told_refusal);
    }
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
                                                         WT_COOKIE_PROCESS(cookie)};
        }
    }
    return &first[first[WT_TRACE_WINDOWS].capture.trace_kind ? WT_TRACE_WINDOWS : WT_TRACE_ROWS]
                .capture;
}

static void announce(const struct capture *capture, const struct wt_ctx_capture *first)
{
    bool has_frames = capture->sinks.facts.first[WT_TRACE_ROWS].capture.trace_kind;
    wt_inform("tracing %u (%s): %s from %s%s", first->pid, first->comm,
              !has_frames                             ? "windows"
              : first->trace_kind == WT_TRACE_WINDOWS ? "windows and frames"
                                                      : "frames",
              first->source, capture->kernel.bpf ? ", with the kernel's causes" : "");
}

/* No file is touched until every probe is attached, and one flag then starts them all. */
static int start(struct capture *capture)
{
    if (wt_programs_open(&capture->programs, capture->options->ring_kib) ||
        wt_drain_open(&capture->drain))
        return -1;
    /* Edge-triggered, or any message in the ring would count as a wake-up. */
    wake_on(capture, capture->programs.ring_fd, EPOLLIN | EPOLLET);
    wake_on(capture, wt_family_fd(capture->family), EPOLLIN | EPOLLET);
    if (capture->options->kernel)
        wt_kernel_attach(&capture->kernel, &capture->programs, &capture->links);
    wt_family_review(capture->family);
    follow_family(capture, false);
    capture->drain.facts = common_facts(capture);
    const struct wt_ctx_capture *first = choose_first_files(capture);
    if (capture->failed)
        return -1;
    if (!first->trace_kind)
        return wt_fail("process %d ended before the attach", capture->family->root);
    for (size_t i = 0; i < capture->kernel.n_notes; i++)
        wt_sinks_put_note(&capture->sinks, first->start_ns, "%s", capture->kernel.notes[i]);
    if (wt_sinks_open(&capture->sinks, first->start_ns))
        return -1;
    capture->programs.capture->on = capture->is_running = true;
    announce(capture, first);
    malloc_trim(0); /* loading has read the kernel's BTF, and is done with it */
    return 0;
}

/* Returns how many live on. One that has ended stays until the ring has been drained again. */
static size_t reap_targets(struct capture *capture, bool is_drained, uint64_t now_ns)
{
    size_t living = 0;
    for (uint32_t i = 0; i < WT_MAX_PROCESSES; i++) {
        struct wt_traced *traced = capture->targets.all[i];
        if (traced && traced->has_ended && is_drained) {
            wt_drain_remainders(&capture->drain, i, now_ns);
            wt_targets_remove(&capture->targets, i);
        } else if (traced && !traced->has_ended &&
                   (traced->has_ended = wt_target_has_exited(&traced->target))) {
            wt_targets_close_loops(&capture->targets, i, UINT64_MAX);
        } else {
            living += traced && !traced->has_ended;
        }
    }
    return living;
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
    return !living && !wt_live_thread(capture->family->root) &&
           (has_recorded || !wt_family_is_alive(capture->family));
}

/* A helper that only looks at the GPU maps the same libraries as a game, which may come later. */
static bool must_hold(const struct capture *capture)
{
    return capture->launch && !capture->launch->is_released &&
           !capture->programs.capture->loops[0].trace_kind && capture->is_passive;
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
        follow_family(capture, is_tick);
        if (is_over(capture, reap_targets(capture, is_tick && !more, now_ns)))
            return WT_END_TARGET_EXIT;
        more = wt_drain_ring(&capture->drain, now_ns);
        if (is_tick && !more)
            wt_targets_tick(&capture->targets, false);
        if (wt_take_excerpt_request())
            wt_sinks_put_incident(&capture->sinks, now_ns, now_ns, "SIGUSR1");
        if (is_tick) {
            wt_drain_tick(&capture->drain, now_ns);
            mention_silence(capture, now_ns);
            if (wt_sinks_tick(&capture->sinks, now_ns))
                return WT_END_WRITE_ERROR;
            tick_ns *= tick_ns < TICK_NS ? 2 : 1;
            next_tick_ns = own_ns + tick_ns;
        }
        if (is_holding)
            wt_launch_advance(capture->launch);
        else if (!more && !capture->drain.is_refused)
            epoll_wait(capture->epoll, (struct epoll_event[8]){0}, 8,
                       (int)((MIN(next_tick_ns, end_ns) - own_ns + WT_MS - 1) / WT_MS));
    }
}

static void detach(struct capture *capture)
{
    wt_targets_give_links(&capture->targets, &capture->links);
    wt_links_detach(&capture->links);
}

/* The flag ends the capture before the first detach; programs in flight end with the last. */
static uint64_t stop(struct capture *capture)
{
    capture->programs.capture->on = 0;
    uint64_t now_ns = wt_targets_now(&capture->targets);
    wt_drain_ring(&capture->drain, now_ns);
    wt_targets_tick(&capture->targets, true);
    wt_drain_remainders(&capture->drain, WT_ANY_PROCESS, now_ns);
    detach(capture);
    while (wt_drain_ring(&capture->drain, now_ns))
        continue;
    wt_put_requests(&capture->drain, UINT64_MAX);
    return now_ns;
}

int wt_capture_run(const struct wt_options *options, struct wt_family *family,
                   struct wt_launch *launch, enum wt_end *end)
{
    struct capture *capture = g_new0(struct capture, 1);
    capture->options = capture->drain.options = options;
    capture->family = family;
    capture->launch = launch;
    capture->epoll = epoll_create1(EPOLL_CLOEXEC);
    capture->drain.programs = &capture->programs;
    capture->drain.kernel = &capture->kernel;
    capture->drain.targets = &capture->targets;
    capture->drain.sinks = &capture->sinks;
    capture->drain.dictionary = &capture->dictionary;
    wt_dictionary_init(&capture->dictionary);
    wt_targets_init(&capture->targets, &capture->programs, options);
    capture->targets.outlet = wt_drain_outlet(&capture->drain);
    wt_sinks_init(&capture->sinks, options, &capture->dictionary);

    uint64_t now_ns = 0;
    *end = WT_END_WRITE_ERROR;
    if (!start(capture)) {
        *end = run(capture);
        now_ns = stop(capture);
    }
    bool failed = wt_sinks_close(&capture->sinks, *end, now_ns) || capture->failed ||
                  capture->drain.is_refused;
    detach(capture);
    wt_drain_close(&capture->drain);
    wt_targets_free(&capture->targets);
    wt_kernel_unload(&capture->kernel);
    wt_programs_close(&capture->programs);
    wt_dictionary_free(&capture->dictionary);
    close(capture->epoll);
    g_free(capture);
    return failed || *end == WT_END_WRITE_ERROR ? -1 : 0;
}
