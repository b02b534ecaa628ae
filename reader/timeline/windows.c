/* Windows on the timeline. A record has each phase's length but not its start, so the phases are
 * laid end to end in the record's order. */
#include <math.h>

#include "reader/timeline/timeline.h"

struct walk {
    struct wt_writer *writer;
    struct wt_cursor spans;
    int has_span;                /* `spans` is at a window's span that has not been used */
    int32_t req;                 /* of the last window, */
    double origin_us, end_us;    /* with when its request's decode began, and when it ended */
    int64_t counts[WT_N_COUNTS]; /* as last written */
};

static void write_prompt(struct wt_writer *writer, const struct wt_ctx_span *span)
{
    json_object *args = json_object_new_object();
    wt_put_count(args, "req", span->number);
    wt_put_span_causes(args, span, 0);
    wt_write_slice(writer,
                   wt_place(writer, WT_TRACK_MAIN, 0, (double)span->start_ns / 1e3,
                            wt_to_ms(wt_span_ns(span)) * 1e3),
                   "prompt", args);
}

/* The span of record `index`, or NULL. Writes the prompts on the way. */
static const struct wt_ctx_span *find_span(struct walk *walk, uint64_t index)
{
    const struct wt_ctx_span *span = &walk->spans.record.span;
    while (!walk->has_span || span->number < index) {
        walk->has_span = 0;
        if (!wt_cursor_next(&walk->spans, WT_CTX_BIT(SPAN)))
            return NULL;
        if (span->kind == WT_SPAN_PROMPT)
            write_prompt(walk->writer, span);
        walk->has_span = span->kind == WT_SPAN_WINDOW && span->flags & WT_SPAN_IN_TRACE;
    }
    return span->number == index ? span : NULL;
}

/* Without a span, a request begins where the one before it ended. */
static double start_of(struct walk *walk, const struct wt_window *window,
                       const struct wt_ctx_span *span)
{
    double t_us = round(window->t * 1e6) / 1e3;
    if (span)
        walk->origin_us = (double)span->start_ns / 1e3 - t_us;
    else if (window->req != walk->req || walk->origin_us + t_us < walk->end_us)
        walk->origin_us = walk->end_us - t_us;
    walk->req = window->req;
    return walk->origin_us + t_us;
}

static void write_phases(struct wt_writer *writer, struct wt_slice window,
                         const union wt_record *record)
{
    struct wt_slice slice = window;
    double left_us = window.us;
    for (int phase = 0; phase < WT_N_PHASES; phase++) {
        slice.us = fmin(floor(wt_record_phases(record)[phase] * 1e6 + 1e-3) / 1e3, left_us);
        if (slice.us < 1e-3)
            continue;
        wt_write_slice(writer, slice, wt_phase_names[phase], NULL);
        slice.start_us += slice.us;
        left_us -= slice.us;
    }
}

/* A counter is written when it changes, so one that stays at 0 gets no track. */
static void write_counts(struct walk *walk, double time_us, const union wt_record *record)
{
    for (int i = 0; i < WT_N_COUNTS; i++) {
        if (record->counts[i] == walk->counts[i] || record->counts[i] < 0 ||
            !wt_trace_knows(walk->writer->trace, WT_COUNTER_BIT(WT_N_SUMS + i)))
            continue;
        walk->counts[i] = record->counts[i];
        wt_write_counter(walk->writer, time_us, wt_counter_names[WT_N_SUMS + i],
                         (double)record->counts[i]);
    }
}

static void write_window(struct walk *walk, const union wt_record *record, uint64_t index)
{
    const struct wt_window *window = &record->is;
    const struct wt_ctx_span *span = find_span(walk, index);
    struct wt_slice slice = wt_place(walk->writer, WT_TRACK_MAIN, 0, start_of(walk, window, span),
                                     round(window->total * 1e6) / 1e3);
    json_object *args = json_object_new_object();
    wt_put_number(args, "req", window->req);
    wt_put_number(args, "win", window->win);
    wt_put_number(args, "T", window->T);
    wt_put_number(args, "accepted", window->accepted);
    if (span)
        wt_put_span_causes(args, span, 0);
    wt_write_slice(walk->writer, slice, wt_record_is_prompt(record) ? "prompt window" : "window",
                   args);
    write_phases(walk->writer, slice, record);
    wt_write_counter(walk->writer, slice.start_us, "window ms", window->total);
    write_counts(walk, slice.start_us, record);
    walk->end_us = slice.start_us + slice.us;
}

void wt_write_windows(struct wt_writer *writer)
{
    struct walk walk = {.writer = writer, .req = -1};
    wt_context_reread(&writer->trace->context, &walk.spans);
    const union wt_record *record;
    while (!ferror(writer->out) && (record = wt_trace_sound_record(writer->trace)))
        write_window(&walk, record, writer->trace->records - 1);
    find_span(&walk, UINT64_MAX);
    wt_cursor_close(&walk.spans);
}
