#include "loader/drain/requests.h"

#include "loader/drain/loops.h"

struct place {
    struct wt_drain *drain;
    size_t loop;
};

static void put(const struct place *place, uint16_t kind, uint64_t time_ns, const void *record,
                size_t size)
{
    struct wt_entry entry = wt_process_entry(kind, WT_ANY_PROCESS, time_ns, record, size);
    entry.loop = (uint16_t)place->loop;
    wt_sinks_put(place->drain->sinks, &entry);
}

static void put_request(const struct wt_ctx_request *request, void *place)
{
    put(place, WT_CTX_REQUEST, request->end_ns, request, sizeof *request);
}

static void put_frozen(const struct wt_ctx_request *request, void *context)
{
    const struct place *place = context;
    put_request(request, context);
    if (wt_froze_behind_a_prompt(request) && request->gap_end_ns == request->end_ns)
        wt_sinks_put_incident(place->drain->sinks,
                              (struct wt_incident){WT_INCIDENT_SLOW, (uint16_t)place->loop,
                                                   WT_ANY_PROCESS,
                                                   request->gap_end_ns - request->longest_gap_ns,
                                                   request->gap_end_ns, ""},
                              "a stream that froze for %.0f ms", wt_to_ms(request->longest_gap_ns));
}

static void put_tokens(const struct wt_tokens *tokens, void *place)
{
    put(place, WT_ENTRY_TOKENS, tokens->time_ns, tokens, sizeof *tokens);
}

static uint32_t sane(int64_t count)
{
    return (uint32_t)CLAMP(count, 0, 1 << 24);
}

void wt_take_request_news(struct wt_drain *drain, const struct wt_message *message)
{
    if (message->loop >= WT_MAX_LOOPS)
        return;
    struct wt_loop_view *loop = &drain->loops[message->loop];
    if (message->kind == WT_MESSAGE_REQUEST) {
        loop->prompt_tokens =
            sane((int64_t)((const struct wt_request_message *)(const void *)message)
                     ->prompt_tokens) +
            1ULL;
        return;
    }
    const struct wt_array_message *batch = (const void *)message;
    const struct wtrace_share *shares = (const void *)(batch + 1);
    wt_array_truncate(loop->shares, 0);
    loop->shares_window = batch->number;
    loop->is_batched = true;
    for (const struct wtrace_share *share = shares; share < shares + batch->count; share++)
        WT_ADD(&loop->shares, struct wt_share) = (struct wt_share){
            .request = share->request,
            .arrived_ns = share->arrived_ns,
            .flags = share->prompt_tokens > 0
                         ? WT_REQUEST_KNOWS_PROMPT | WT_REQUEST_KNOWS_CACHE | WT_REQUEST_KNOWS_START
                         : 0,
            .prompt_tokens = sane(share->prompt_tokens),
            .cached_tokens = sane(share->cached_tokens),
            .drafted = sane(share->drafted),
            .emitted = sane(share->emitted)};
}

void wt_follow_requests(struct wt_drain *drain, size_t index, const struct wt_ctx_span *span,
                        const struct wt_window *record)
{
    struct wt_loop_view *loop = &drain->loops[index];
    struct place place = {drain, index};
    loop->requests.on_tokens = put_tokens;
    if (!record) {
        loop->prompt_ns = span->start_ns;
        return;
    }
    if (!loop->is_batched) {
        struct wt_share share = wt_share_of_record(record, record->win ? 0 : loop->prompt_ns);
        if (!record->win && loop->prompt_tokens) {
            share.prompt_tokens = (uint32_t)(loop->prompt_tokens - 1);
            share.flags |= WT_REQUEST_KNOWS_PROMPT;
        }
        if (!record->win) /* the one before has ended, and its number may come again */
            wt_tracker_flush(&loop->requests, UINT64_MAX, put_request, &place);
        wt_track(&loop->requests, span->start_ns, span->end_ns, &share, 1, put_frozen, &place);
    } else if (loop->shares_window == (uint64_t)record->win) {
        wt_track(&loop->requests, span->start_ns, span->end_ns,
                 WT_FIRST(loop->shares, struct wt_share), wt_count(loop->shares), put_frozen,
                 &place);
    }
    wt_array_truncate(loop->shares, 0);
    loop->prompt_ns = loop->prompt_tokens = 0;
}

void wt_put_requests(struct wt_drain *drain, uint64_t now_ns)
{
    for (size_t i = 0; i < WT_MAX_LOOPS; i++)
        wt_tracker_flush(&drain->loops[i].requests, now_ns, put_request, &(struct place){drain, i});
}

void wt_end_requests(struct wt_drain *drain, size_t loop)
{
    wt_tracker_flush(&drain->loops[loop].requests, UINT64_MAX, put_request,
                     &(struct place){drain, loop});
    wt_array_free(&drain->loops[loop].shares);
}

void wt_free_requests(struct wt_drain *drain)
{
    for (size_t i = 0; i < WT_MAX_LOOPS; i++) {
        wt_array_free(&drain->loops[i].requests.open);
        wt_array_free(&drain->loops[i].shares);
    }
}
