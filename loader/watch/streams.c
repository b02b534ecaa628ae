#include "loader/watch/streams.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/rows.h"
#include "loader/say.h"

static volatile struct wt_capture *shared(const struct wt_streams *streams)
{
    return streams->attached->programs->capture;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A flight recorder needs the rows of every frame that can trigger it. */
static void set_thresholds(const struct wt_streams *streams, size_t index)
{
    const struct wt_options *options = streams->options;
    const struct wt_pace *pace = &streams->all[index].pace;
    volatile struct wt_stream *stream = &shared(streams)->streams[index];
    uint64_t rows_us = options->output ? options->slow_us : UINT64_MAX;
    if (options->flight.on)
        rows_us = least(rows_us, wt_pace_outlier_ns(pace, options->threshold) / 1000);
    stream->rows_us = rows_us;
    stream->overdue_ns = wt_pace_slow_ns(pace);
}

void wt_streams_prepare(struct wt_streams *streams)
{
    for (size_t i = 0; i < WT_MAX_STREAMS; i++)
        set_thresholds(streams, i);
}

static struct wt_ctx_capture facts_of(const struct wt_streams *streams,
                                      const struct wt_offer *offer, uint32_t trace_kind)
{
    struct wt_ctx_capture facts = streams->facts;
    facts.trace_kind = trace_kind;
    facts.unknown_fields = offer->unknown_fields;
    facts.probe_abi = offer->probe_abi;
    snprintf(facts.source, sizeof facts.source, "%s", offer->name ? offer->name : "");
    return facts;
}

void wt_streams_describe(struct wt_streams *streams)
{
    struct wt_ctx_capture *first = streams->output->facts.first;
    for (int passive = 0; passive < 2; passive++) {
        if (first[WT_TRACE_WINDOWS].trace_kind || first[WT_TRACE_ROWS].trace_kind)
            return;
        for (size_t i = 0; i < streams->attached->handled; i++) {
            const struct wt_offer *offer = &streams->attached->all[i].offer;
            for (uint32_t kind = WT_TRACE_WINDOWS; kind <= WT_TRACE_ROWS; kind++)
                if (offer->passive == passive && offer->kinds & WT_KIND_BIT(kind))
                    first[kind] = facts_of(streams, offer, kind);
        }
    }
}

void wt_streams_free(struct wt_streams *streams)
{
    for (size_t i = 0; i < WT_MAX_STREAMS; i++)
        free(streams->all[i].live);
}

static void put(const struct wt_streams *streams, const struct wt_entry *entry)
{
    streams->output->outlet.put(streams->output->outlet.receiver, entry);
}

/* A passive source's stream counts only once it has fired. */
static void begin(struct wt_streams *streams, uint16_t index, bool has_fired, uint64_t now_ns)
{
    volatile const struct wt_stream *stream = &shared(streams)->streams[index];
    struct wt_followed *followed = &streams->all[index];
    if (followed->begun || !stream->trace_kind)
        return;
    const struct wt_offer *offer = &streams->attached->all[stream->origin % WT_MAX_FINDS].offer;
    streams->output->facts.of_stream[index] = facts_of(streams, offer, stream->trace_kind);
    if (offer->passive && !has_fired)
        return;
    followed->begun = true;
    if (streams->options->live) {
        followed->live = wt_need(calloc(1, sizeof *followed->live));
        followed->live->frames = stream->trace_kind == WT_TRACE_ROWS;
    }
    put(streams, &(struct wt_entry){WT_ENTRY_STREAM, index, 0, now_ns, NULL});
}

/* Passes on how far a counter of BPF's has moved, and returns that. */
static uint64_t pass_loss(const struct wt_streams *streams, uint16_t index, bool of_context,
                          uint64_t *passed, uint64_t total, uint64_t now_ns)
{
    uint64_t more = total - *passed;
    struct wt_loss loss = {of_context ? 0 : more, of_context ? more : 0};
    *passed = total;
    if (more)
        put(streams, &(struct wt_entry){WT_ENTRY_LOSS, index, sizeof loss, now_ns, &loss});
    return more;
}

void wt_streams_poll(struct wt_streams *streams, uint64_t now_ns)
{
    volatile const struct wt_capture *capture = shared(streams);
    for (uint16_t i = 0; i < WT_MAX_STREAMS && capture->streams[i].trace_kind; i++) {
        struct wt_followed *followed = &streams->all[i];
        uint64_t lost = capture->streams[i].lost;
        begin(streams, i, lost, now_ns);
        lost = pass_loss(streams, i, false, &followed->lost, lost, now_ns);
        if (followed->live)
            followed->live->lost += lost;
    }
    uint64_t unplaced = capture->unplaced;
    if (unplaced && !streams->unplaced)
        wt_output_note(streams->output, now_ns,
                       "The target has had more loops than the limit of 64, or more llama.cpp "
                       "contexts at once than 8. Their records count as lost in the first file.");
    pass_loss(streams, WT_NO_STREAM, false, &streams->unplaced, unplaced, now_ns);
    pass_loss(streams, WT_NO_STREAM, true, &streams->context_lost, capture->context_lost, now_ns);
}

static const char *label(const struct wt_streams *streams, size_t index, uint64_t now_ns,
                         char text[static 40])
{
    double seconds = (double)(int64_t)(now_ns - streams->facts.start_ns) / 1e9;
    if (streams->all[1].begun)
        snprintf(text, 40, "%7.1f s  #%zu", seconds, index + 1);
    else
        snprintf(text, 40, "%7.1f s", seconds);
    return text;
}

static void show_live(const struct wt_streams *streams, size_t index, struct wt_live_span ended)
{
    const struct wt_followed *followed = &streams->all[index];
    char text[40] = "";
    if (ended.outlier)
        label(streams, index, ended.span->end_ns, text);
    if (followed->longest.end_ns > ended.span->start_ns)
        ended.stack = wt_stack_text(streams->output->facts.stacks, followed->longest.stack);
    wt_live_add(followed->live, text, &ended);
}

void wt_streams_end_span(struct wt_streams *streams, const struct wt_entry *entry,
                         const struct wt_ctx_span *span, const struct wt_window *window)
{
    struct wt_followed *followed = &streams->all[entry->stream];
    begin(streams, entry->stream, true, span->end_ns);
    uint64_t length_ns = wt_span_ns(span);
    bool is_prompt = window && window->flags & WTRACE_WITH_PROMPT;
    bool outlier =
        !is_prompt && length_ns >= wt_pace_outlier_ns(&followed->pace, streams->options->threshold);
    bool slow_frame = !window && length_ns / 1000 >= WT_SLOW_FRAME_US;
    if (span->flags & WT_SPAN_HAS_USAGE &&
        (outlier || slow_frame || length_ns >= wt_pace_slow_ns(&followed->pace)))
        wt_samples_write(streams->samples, span->start_ns, span->end_ns);
    put(streams, entry);

    if (outlier) {
        char reason[64];
        snprintf(reason, sizeof reason, "a %s of %.1f ms", window ? "window" : "frame",
                 (double)length_ns / 1e6);
        wt_output_trigger(streams->output, span->start_ns, span->end_ns, reason);
    }
    uint64_t median_ns = followed->pace.median_ns;
    if (followed->live)
        show_live(streams, entry->stream,
                  (struct wt_live_span){span, window, median_ns, outlier, NULL});
    followed->ended_ns = span->end_ns;
    followed->longest.end_ns = followed->longest.start_ns = 0;
    if (!is_prompt)
        wt_pace_add(&followed->pace, length_ns);
    if (followed->pace.median_ns != median_ns || followed->pace.count == WT_PACE_WARM_UP)
        set_thresholds(streams, entry->stream);
}

void wt_streams_see_stretch(struct wt_streams *streams, const struct wt_ctx_off_cpu *stretch)
{
    for (size_t i = 0; i < WT_MAX_STREAMS && shared(streams)->streams[i].trace_kind; i++) {
        struct wt_ctx_off_cpu *longest = &streams->all[i].longest;
        if (shared(streams)->streams[i].tid == stretch->tid &&
            stretch->end_ns - stretch->start_ns > longest->end_ns - longest->start_ns)
            *longest = *stretch;
    }
}

uint64_t wt_streams_slow_since(const struct wt_streams *streams, uint64_t now_ns)
{
    uint64_t since_ns = UINT64_MAX;
    for (size_t i = 0; i < WT_MAX_STREAMS && shared(streams)->streams[i].trace_kind; i++) {
        uint64_t began_ns = streams->all[i].ended_ns;
        uint32_t state = shared(streams)->streams[i].state;
        if ((state == WTRACE_LOOP_WINDOWS || state == WTRACE_LOOP_FRAMES) && now_ns > began_ns &&
            now_ns - began_ns >= wt_pace_slow_ns(&streams->all[i].pace))
            since_ns = least(since_ns, began_ns);
    }
    return since_ns;
}

void wt_streams_end_second(struct wt_streams *streams, uint64_t now_ns)
{
    uint64_t began_ns =
        streams->second_began_ns ? streams->second_began_ns : streams->facts.start_ns;
    streams->second_began_ns = now_ns;
    bool any = false;
    char text[40];
    for (size_t i = 0; i < WT_MAX_STREAMS; i++) {
        struct wt_live *live = streams->all[i].live;
        if (!live || (!live->spans && shared(streams)->streams[i].state == WTRACE_LOOP_CLOSED))
            continue;
        wt_live_end_second(live, label(streams, i, now_ns, text),
                           (double)(now_ns - began_ns) / 1e9);
        any = true;
    }
    if (!any && streams->options->live)
        printf("%s  no window or frame: the target is idle, or stuck since before the attach\n",
               label(streams, 0, now_ns, text));
}
