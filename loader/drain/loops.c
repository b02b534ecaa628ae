#include "loader/drain/loops.h"

#include "analysis/account.h"
#include "format/rows.h"
#include "loader/drain/gaps.h"
#include "loader/drain/paths.h"
#include "loader/drain/requests.h"

#define PACED_MEMORY 0.9 /* of the share so far, at each frame */
#define TICKS_TO_DRAIN 4 /* after which the ring and the sources hold no more of a closed loop */
#define REOPENED_FOR_NS (30 * WT_SECOND)

static volatile struct wt_loop *shared_loop(const struct wt_drain *drain, size_t index)
{
    return &drain->programs->capture->loops[index];
}

/* A flight recorder needs the rows of every frame that can trigger it. */
static void set_threshold(const struct wt_drain *drain, size_t index)
{
    const struct wt_options *options = drain->options;
    uint64_t rows_us = options->output ? options->slow_us : UINT64_MAX;
    if (options->flight.on)
        rows_us =
            MIN(rows_us, wt_pace_outlier_ns(&drain->loops[index].pace, options->threshold) / WT_US);
    shared_loop(drain, index)->rows_us = rows_us;
}

void wt_prepare_loops(struct wt_drain *drain)
{
    for (size_t i = 0; i < WT_MAX_LOOPS; i++)
        set_threshold(drain, i);
}

struct wt_ctx_capture wt_facts_of(const struct wt_drain *drain, uint32_t cookie,
                                  uint32_t trace_kind)
{
    const struct wt_traced *traced = drain->targets->all[WT_COOKIE_PROCESS(cookie)];
    const struct wt_probes *probes = wt_probes_of(drain->targets, cookie);
    struct wt_ctx_capture facts = drain->facts;
    facts.trace_kind = trace_kind;
    if (!probes)
        return facts;
    facts.pid = (uint32_t)traced->target.pid;
    facts.launched |= traced->is_new;
    facts.unknown_fields = probes->unknown_fields;
    facts.probe_abi = probes->probe_abi;
    g_strlcpy(facts.source, probes->name, sizeof facts.source);
    g_strlcpy(facts.comm, traced->target.comm, sizeof facts.comm);
    g_strlcpy(facts.exe, traced->target.exe, sizeof facts.exe);
    g_strlcpy(facts.unit,
              *traced->target.unit || !drain->options->cgroup ? traced->target.unit
                                                              : drain->options->cgroup_name,
              sizeof facts.unit);
    return facts;
}

void wt_put_target(const struct wt_drain *drain, uint32_t process)
{
    const struct wt_survey *survey = &drain->targets->all[process]->survey;
    uint32_t main = 0;
    for (uint32_t i = 0; i < survey->count; i++)
        main = survey->finds[main].probes.passive ? i : main;
    bool has_windows = survey->finds[main].probes.kinds & WT_KIND_BIT(WT_TRACE_WINDOWS);
    struct wt_ctx_capture facts = wt_facts_of(drain, WT_COOKIE(process, main),
                                              has_windows ? WT_TRACE_WINDOWS : WT_TRACE_ROWS);
    wt_sinks_put(drain->sinks, &(struct wt_entry){.kind = WT_ENTRY_TARGET,
                                                  .loop = WT_NO_LOOP,
                                                  .process = (uint16_t)process,
                                                  .size = sizeof facts,
                                                  .body = &facts});
}

static struct wt_entry entry_of(const struct wt_drain *drain, int kind, size_t index,
                                uint64_t time_ns, const void *body, size_t size)
{
    return (struct wt_entry){.kind = (uint16_t)kind,
                             .loop = (uint16_t)index,
                             .process = WT_COOKIE_PROCESS(drain->loops[index].cookie),
                             .size = (uint32_t)size,
                             .time_ns = time_ns,
                             .body = body};
}

static void put(const struct wt_drain *drain, struct wt_entry entry)
{
    wt_sinks_put(drain->sinks, &entry);
}

static void begin(struct wt_drain *drain, size_t index, uint32_t cookie, uint64_t now_ns)
{
    struct wt_loop_view *loop = &drain->loops[index];
    if (loop->has_begun && loop->cookie == cookie)
        return;
    loop->has_begun = true;
    loop->cookie = cookie;
    struct wt_ctx_capture facts = wt_facts_of(drain, cookie, shared_loop(drain, index)->trace_kind);
    put(drain, entry_of(drain, WT_ENTRY_LOOP, index, now_ns, &facts, sizeof facts));
}

/* Passes on how far a counter of BPF's has moved. */
static void pass_loss(const struct wt_drain *drain, uint16_t index, bool of_context,
                      uint64_t *passed, uint64_t total, uint64_t now_ns)
{
    uint64_t more = total - *passed;
    struct wt_loss loss = {of_context ? 0 : more, of_context ? more : 0};
    *passed = total;
    if (more)
        put(drain, (struct wt_entry){.kind = WT_ENTRY_LOSS,
                                     .loop = index,
                                     .process = WT_ANY_PROCESS,
                                     .size = sizeof loss,
                                     .time_ns = now_ns,
                                     .body = &loss});
}

void wt_poll_loops(struct wt_drain *drain, uint64_t now_ns)
{
    volatile const struct wt_capture *capture = drain->programs->capture;
    for (uint16_t i = 0; i < WT_MAX_LOOPS && capture->loops[i].trace_kind; i++) {
        struct wt_loop_view *loop = &drain->loops[i];
        uint64_t lost = capture->loops[i].lost;
        const struct wt_probes *probes = wt_probes_of(drain->targets, capture->loops[i].cookie);
        /* A passive source's loop counts only once it has fired. */
        if (!loop->has_begun && capture->loops[i].id != WT_FREE_SLOT && probes &&
            (!probes->passive || lost != loop->lost))
            begin(drain, i, capture->loops[i].cookie, now_ns);
        pass_loss(drain, i, false, &loop->lost, lost, now_ns);
        bool is_closed = capture->loops[i].state == WTRACE_LOOP_CLOSED;
        if (is_closed && drain->options->live)
            put(drain, entry_of(drain, WT_ENTRY_CLOSED, i, now_ns, NULL, 0));
    }
    uint64_t unplaced = capture->unplaced;
    if (unplaced && !drain->unplaced)
        wt_sinks_put_note(
            drain->sinks, now_ns,
            "The target has had more loops open at once than the limit of %d, or more llama.cpp "
            "contexts than it can follow. Their records count as lost in the first file.",
            WT_MAX_LOOPS);
    if (capture->full_maps && !drain->has_told_full_map)
        wt_sinks_put_note(
            drain->sinks, now_ns,
            "A table in the kernel is full: it has room for %d threads, and for the page faults of "
            "%d files a second. What did not fit counts as lost context.",
            WT_MAX_THREADS, WT_MAX_FILES);
    drain->has_told_full_map = capture->full_maps;
    pass_loss(drain, WT_NO_LOOP, false, &drain->unplaced, unplaced, now_ns);
    pass_loss(drain, WT_NO_LOOP, true, &drain->context_lost,
              capture->context_lost + capture->full_maps, now_ns);
}

void wt_free_closed_slots(struct wt_drain *drain)
{
    for (size_t i = 0; i < WT_MAX_LOOPS && shared_loop(drain, i)->trace_kind; i++) {
        volatile struct wt_loop *shared = shared_loop(drain, i);
        struct wt_loop_view *loop = &drain->loops[i];
        uint64_t id = shared->id;
        loop->ticks_closed =
            shared->state == WTRACE_LOOP_CLOSED && id != WT_FREE_SLOT ? loop->ticks_closed + 1 : 0;
        if (loop->ticks_closed < TICKS_TO_DRAIN ||
            !__sync_bool_compare_and_swap(&shared->id, id, WT_FREE_SLOT))
            continue;
        wt_end_requests(drain, i);
        *loop = (struct wt_loop_view){.lost = loop->lost};
        set_threshold(drain, i);
    }
}

bool wt_may_pause(const struct wt_drain *drain, const struct wt_loop_view *loop)
{
    const struct wt_probes *probes = wt_probes_of(drain->targets, loop->cookie);
    return probes && probes->passive && loop->paced_share >= 0.3;
}

static void keep_pace(struct wt_drain *drain, size_t index, const struct wt_ctx_span *span)
{
    struct wt_loop_view *loop = &drain->loops[index];
    uint64_t median_ns = loop->pace.median_ns;
    if (span->kind == WT_SPAN_FRAME && span->flags & WT_SPAN_HAS_PATH && wt_span_ns(span)) {
        double paced_ms = wt_account_span(span, wt_to_ms(median_ns)).ms[WT_CAUSE_PACING];
        loop->paced_share = PACED_MEMORY * loop->paced_share +
                            (1 - PACED_MEMORY) * paced_ms / wt_to_ms(wt_span_ns(span));
    }
    wt_pace_add(&loop->pace, wt_span_ns(span));
    if (loop->pace.median_ns != median_ns || loop->pace.count == WT_PACE_WARM_UP)
        set_threshold(drain, index);
}

static void attach_trace(struct wt_entry *entry, const struct wt_span_message *message)
{
    const struct wt_frame_message *frame = (const void *)message;
    if (message->head.kind == WT_MESSAGE_WINDOW) {
        entry->kind = WT_ENTRY_WINDOW;
        entry->trace = &((const struct wt_window_message *)(const void *)message)->record;
        entry->trace_size = sizeof(struct wt_window);
    } else if (message->head.kind == WT_MESSAGE_FRAME) {
        uint64_t rows =
            message->span.flags & WT_SPAN_IN_TRACE ? wt_frame_retained(frame->events) : 0;
        entry->kind = WT_ENTRY_FRAME;
        entry->trace = frame;
        entry->trace_size = (uint32_t)(sizeof *frame + rows * sizeof *frame->slots);
    }
}

static void raise_incidents(struct wt_drain *drain, const struct wt_entry *entry, uint64_t busy_ns)
{
    const struct wt_ctx_span *span = entry->body;
    struct wt_incident incident = {WT_INCIDENT_SLOW, entry->loop,  entry->process,
                                   span->start_ns,   span->end_ns, ""};
    if (entry->is_outlier)
        wt_sinks_put_incident(drain->sinks, incident, "a %s of %.1f ms", wt_span_name(span->kind),
                              wt_to_ms(wt_span_ns(span)));
    if (!drain->options->flight.to_folder)
        return;
    int32_t tokens =
        entry->kind == WT_ENTRY_WINDOW ? ((const struct wt_window *)entry->trace)->T : 1;
    incident.start_ns = wt_slowdown_add(&drain->loops[entry->loop].slowdown, span->start_ns,
                                        busy_ns, (uint32_t)MAX(tokens, 1));
    if (incident.start_ns)
        wt_sinks_put_incident(drain->sinks, incident, "a lasting slowdown");
}

void wt_take_span(struct wt_drain *drain, const struct wt_span_message *message)
{
    const struct wt_span_facts *facts = &message->span;
    size_t index = message->head.loop % WT_MAX_LOOPS;
    struct wt_loop_view *loop = &drain->loops[index];
    begin(drain, index, facts->cookie, facts->end_ns);
    if (WT_COOKIE_BINARY(facts->cookie) >= drain->first_in_gap[WT_COOKIE_PROCESS(facts->cookie)])
        wt_put_gaps(drain, WT_COOKIE_PROCESS(facts->cookie), true);
    struct wt_ctx_span span;
    memset(&span, 0, offsetof(struct wt_ctx_span, parts));
    span.kind = facts->kind;
    span.flags = facts->flags;
    span.tid = message->head.tid;
    span.number = facts->number;
    span.start_ns = facts->start_ns;
    span.end_ns = facts->end_ns;
    memcpy(span.declared_us, facts->declared_us, sizeof span.declared_us);

    struct wt_entry entry = entry_of(drain, WT_CTX_SPAN, index, span.end_ns, &span, 0);
    attach_trace(&entry, message);
    bool is_prompt = span.kind == WT_SPAN_PROMPT ||
                     (entry.kind == WT_ENTRY_WINDOW &&
                      ((const struct wt_window *)entry.trace)->flags & WTRACE_WITH_PROMPT);
    if (facts->is_whole && drain->targets->all[entry.process])
        wt_add_path(drain, index, &span, &facts->usage);
    uint64_t busy_ns =
        wt_span_ns(&span) - MIN(span.usage.held_ns[WT_CAUSE_IDLE], wt_span_ns(&span));
    entry.size = wt_span_size(&span);
    entry.median_ns = loop->pace.median_ns;
    entry.is_prompt = is_prompt;
    entry.is_outlier =
        !is_prompt && busy_ns >= wt_pace_outlier_ns(&loop->pace, drain->options->threshold);
    put(drain, entry);
    if (!is_prompt) {
        raise_incidents(drain, &entry, busy_ns);
        keep_pace(drain, index, &span);
    }
    if (span.kind != WT_SPAN_FRAME)
        wt_follow_requests(drain, index, &span, entry.trace);
    drain->spans++;
}

void wt_take_compile(struct wt_drain *drain, const struct wt_compile_message *message)
{
    put(drain, (struct wt_entry){.kind = WT_CTX_COMPILE,
                                 .loop = message->head.loop,
                                 .process = WT_ANY_PROCESS,
                                 .size = sizeof message->compile,
                                 .time_ns = message->compile.finish_us * WT_US,
                                 .body = &message->compile});
}

uint64_t wt_oldest_open_ns(const struct wt_drain *drain)
{
    uint64_t oldest_ns = UINT64_MAX, now_ns = wt_targets_now(drain->targets);
    for (size_t i = 0; i < WT_MAX_LOOPS && shared_loop(drain, i)->trace_kind; i++) {
        uint64_t since_ns = shared_loop(drain, i)->since_ns;
        uint32_t state = shared_loop(drain, i)->state;
        /* An adapter takes a stall for a request's end, until the next token comes. */
        if (since_ns && state != WTRACE_LOOP_CLOSED &&
            (state != WTRACE_LOOP_IDLE || since_ns + REOPENED_FOR_NS > now_ns))
            oldest_ns = MIN(oldest_ns, since_ns);
    }
    return oldest_ns;
}
