#include "reader/input/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "format/rows.h"
#include "reader/message.h"

static int open_windows(struct wt_trace *trace, struct wt_identity *identity)
{
    struct wt_source *source = &trace->source;
    struct wt_window_header header;
    if (!wt_source_has(source, sizeof header))
        return wt_fail("%s: the window trace is cut short inside its header", source->name);
    memcpy(&header, source->at, sizeof header);
    source->at += sizeof header;
    if (memcmp(header.magic, WT_WINDOW_MAGIC, sizeof header.magic) != 0)
        return wt_fail("%s: its magic is not STRATA_WT1: another version, or copied as text",
                       source->name);
    if (header.record_size != sizeof(union wt_record))
        return wt_fail("%s: its record size is %" PRIu32 ", not %zu", source->name,
                       header.record_size, sizeof(union wt_record));
    identity->kind = WT_TRACE_WINDOWS;
    identity->has_record = wt_source_has(source, sizeof(union wt_record));
    if (identity->has_record)
        identity->hash = XXH3_64bits(source->at, sizeof(union wt_record));
    return 0;
}

static int open_rows(struct wt_trace *trace, struct wt_identity *identity)
{
    int found = wt_rows_open(&trace->rows, &trace->source, trace->notes);
    if (!found)
        return wt_fail("%s is not a trace: it begins with neither STRATA_WT1 nor \"%s\"",
                       trace->source.name, WT_ROWS_MAGIC);
    /* The row as its writer spelled it, whatever has been done to the file since. */
    const struct wt_frame_row *first = &trace->rows.next;
    char row[WT_ROW_MAX];
    int length = snprintf(row, sizeof row, "frame,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64,
                          first->number, first->duration_us, first->retained, first->overwritten);
    *identity =
        (struct wt_identity){WT_TRACE_ROWS, trace->rows.has_next, XXH3_64bits(row, (size_t)length)};
    return found < 0 ? -1 : 0;
}

static int refuse_near_miss(struct wt_source *source)
{
    static const char utf16[] = "is UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`";
    static const struct {
        const char *prefix, *what;
    } near_misses[] = {
        {"STWT", "is in the unrelated STWT format of a Strata fork, not STRATA_WT1"},
        {WT_CTX_MAGIC, "is a .ctx file; name the trace beside it instead"},
        {"\xff\xfe", utf16},
        {"\xfe\xff", utf16},
    };
    if (!wt_source_has(source, 1))
        return source->failed ? -1 : wt_fail("%s is empty", source->name);
    for (size_t i = 0; i < G_N_ELEMENTS(near_misses); i++)
        if (wt_source_begins(source, near_misses[i].prefix))
            return wt_fail("%s %s", source->name, near_misses[i].what);
    return 0;
}

int wt_trace_open(struct wt_trace *trace, const char *path, bool in_detail)
{
    *trace = (struct wt_trace){.path = path, .notes = g_ptr_array_new_with_free_func(g_free)};
    if (wt_source_open(&trace->source, path))
        return wt_fail("cannot open %s: %s", path, strerror(errno));
    if (refuse_near_miss(&trace->source))
        return -1;
    struct wt_identity identity = {0};
    if (wt_source_begins(&trace->source, "STRATA_WT") ? open_windows(trace, &identity)
                                                      : open_rows(trace, &identity))
        return -1;
    trace->run.kind = identity.kind;
    trace->run.windows.in_detail = trace->run.frames.in_detail = in_detail;
    uint32_t kinds = identity.kind == WT_TRACE_ROWS ? WT_CTX_BIT(SPAN) | WT_CTX_BIT(COMPILE)
                                                    : WT_CTX_BIT(REQUEST);
    wt_context_load(&trace->context, &trace->run, path, identity,
                    in_detail ? ~(WT_CTX_BIT(OFF_CPU) | WT_CTX_BIT(SAMPLE)) : kinds, trace->notes,
                    &trace->is_refused);
    return trace->is_refused ? -1 : 0;
}

void wt_trace_close(struct wt_trace *trace)
{
    wt_source_close(&trace->source);
    wt_rows_close(&trace->rows);
    wt_run_free(&trace->run);
    g_free(trace->context.path);
    g_clear_pointer(&trace->notes, g_ptr_array_unref);
}

const union wt_record *wt_trace_any_record(struct wt_trace *trace)
{
    if (!wt_source_has(&trace->source, sizeof(union wt_record)))
        return NULL;
    const union wt_record *record = (const void *)trace->source.at;
    trace->source.at += sizeof *record;
    trace->records++;
    return record;
}

const union wt_record *wt_trace_sound_record(struct wt_trace *trace)
{
    const union wt_record *record;
    const char *flaw;
    while ((record = wt_trace_any_record(trace)) && !wt_record_is_plainly_sound(record) &&
           (flaw = wt_record_flaw(record))) {
        if (!trace->flawed++) {
            trace->first_flawed = trace->records - 1;
            trace->first_flaw = flaw;
        }
    }
    return record;
}

/* Sound records that follow each other, of one request and all prompts or none. */
static const union wt_record *next_run(struct wt_trace *trace, size_t *count)
{
    const union wt_record *first = wt_trace_sound_record(trace);
    if (!first)
        return NULL;
    size_t buffered = 1 + wt_source_left(&trace->source) / sizeof *first, n = 1;
    while (n < WT_LONGEST_RUN && n < buffered && first[n].is.req == first->is.req &&
           wt_record_is_prompt(&first[n]) == wt_record_is_prompt(first) &&
           wt_record_is_plainly_sound(&first[n]))
        n++;
    trace->source.at += (n - 1) * sizeof *first;
    trace->records += n - 1;
    *count = n;
    return first;
}

const struct wt_frame *wt_trace_frame(struct wt_trace *trace)
{
    return wt_rows_read(&trace->rows);
}

int wt_trace_finish(struct wt_trace *trace)
{
    const struct wt_source *source = &trace->source;
    if (source->failed || trace->is_refused)
        return -1;
    if (source->cut_short)
        wt_note(trace->notes, "%s: the gzip stream is cut short", source->name);
    if (wt_source_left(source))
        wt_note(trace->notes, "%s: a partial last record of %zu bytes is left out", source->name,
                wt_source_left(source));
    if (trace->flawed)
        wt_note(trace->notes,
                "%s: records left out for a NaN, negative or absurd value: %" PRIu64
                "; the first is record %" PRIu64 ", in `%s`",
                source->name, trace->flawed, trace->first_flawed, trace->first_flaw);
    return 0;
}

bool wt_trace_is_past(struct wt_trace *trace, enum wt_limit limit, uint64_t count)
{
    trace->is_refused = trace->is_refused || wt_is_past(limit, count, trace->source.name);
    return trace->is_refused;
}

static void read_windows(struct wt_trace *trace)
{
    const struct wt_evidence *evidence = &trace->run.evidence;
    struct wt_window_stats *stats = &trace->run.windows;
    bool is_whole = wt_range_is_all(evidence->range);
    stats->unknown_fields = evidence->capture.unknown_fields;
    stats->is_batched = evidence->is_batched;
    stats->list_from = is_whole ? 0 : evidence->first_window;
    stats->list_until = is_whole ? UINT64_MAX : evidence->past_windows;
    size_t count;
    for (const union wt_record *run; (run = next_run(trace, &count));) {
        if (wt_trace_is_past(trace, WT_LIMIT_SPANS, trace->records))
            return;
        wt_window_stats_add(stats, run, count, trace->records - count);
    }
    wt_window_stats_finish(stats);
    if (stats->overfull)
        wt_note(trace->notes, "%s: records whose phases add up to more than their total: %" PRIu64,
                trace->source.name, stats->overfull);
}

static bool frames_are_past_a_limit(struct wt_trace *trace)
{
    const struct wt_frame_stats *stats = &trace->run.frames;
    return wt_trace_is_past(trace, WT_LIMIT_COMPILES, wt_count(stats->row_jobs)) ||
           wt_trace_is_past(trace, WT_LIMIT_SLOW_FRAMES, wt_count(stats->times)) ||
           wt_trace_is_past(trace, WT_LIMIT_EVENT_KINDS,
                            wt_map_count(&stats->unknown) + wt_map_count(&stats->finishes) +
                                wt_map_count(&stats->shortages) + wt_map_count(&stats->submits));
}

static void read_frames(struct wt_trace *trace)
{
    struct wt_frame_stats *stats = &trace->run.frames;
    for (const struct wt_frame *frame; (frame = wt_trace_frame(trace));) {
        wt_frame_stats_add(stats, frame);
        if (frames_are_past_a_limit(trace))
            return;
    }
    wt_frame_stats_finish(stats, trace->run.evidence.compiles, trace->run.evidence.frame_ms);
    if (stats->absurd_frames)
        wt_note(trace->notes, "%s: frames left out for an absurd duration: %" PRIu64,
                trace->source.name, stats->absurd_frames);
    if (stats->bad_times)
        wt_note(trace->notes,
                "%s: events with a time that counts as 0, since its stamps are missing, out of "
                "order or absurd: %" PRIu64,
                trace->source.name, stats->bad_times);
}

int wt_trace_read(struct wt_trace *trace)
{
    (wt_run_is_frames(&trace->run) ? read_frames : read_windows)(trace);
    return wt_trace_finish(trace);
}
