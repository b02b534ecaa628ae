#include "reader/requests/derive.h"

#include "analysis/requests/tracker.h"
#include "format/units.h"

struct clock {
    struct wt_cursor spans;
    bool has_span;
    uint64_t start_ns, end_ns, prompt_ns;
};

static void add(const struct wt_ctx_request *request, void *evidence)
{
    wt_evidence_add_request(evidence, request);
}

/* A record's stamps are its span's. Without one, it follows the record before it. */
static void advance(struct clock *clock, const struct wt_window *record, uint64_t index)
{
    const struct wt_ctx_span *span = &clock->spans.record.span;
    clock->prompt_ns = 0;
    while (clock->has_span && (span->kind != WT_SPAN_WINDOW || span->number < index)) {
        clock->prompt_ns = span->kind == WT_SPAN_PROMPT ? span->start_ns : 0;
        clock->has_span = wt_cursor_next(&clock->spans, WT_CTX_BIT(SPAN));
    }
    bool is_its = clock->has_span && span->number == index;
    clock->start_ns = is_its ? span->start_ns : clock->end_ns;
    clock->end_ns = is_its ? span->end_ns : clock->start_ns + (uint64_t)(record->total * 1e6);
}

int wt_derive_requests(struct wt_trace *trace)
{
    struct wt_evidence *evidence = &trace->run.evidence;
    struct wt_tracker tracker = {0};
    struct clock clock = {.end_ns = WT_SECOND};
    wt_context_reread(&trace->context, &clock.spans);
    clock.has_span = wt_cursor_next(&clock.spans, WT_CTX_BIT(SPAN));
    int32_t req = 0;
    for (const union wt_record *record; (record = wt_trace_sound_record(trace));
         req = record->is.req) {
        if (wt_trace_is_past(trace, WT_LIMIT_REQUESTS, wt_map_count(&evidence->requests)))
            break;
        advance(&clock, &record->is, trace->records - 1);
        struct wt_share share = wt_share_of_record(&record->is, clock.prompt_ns);
        if (!clock.prompt_ns && !wt_record_is_prompt(record))
            share.flags = 0; /* its prompt took a time that we do not know */
        if (record->is.req != req || !record->is.win)
            wt_tracker_flush(&tracker, UINT64_MAX, add, evidence);
        wt_track(&tracker, clock.start_ns, clock.end_ns, &share, 1, add, evidence);
    }
    wt_tracker_flush(&tracker, UINT64_MAX, add, evidence);
    wt_cursor_close(&clock.spans);
    return wt_trace_finish(trace);
}
