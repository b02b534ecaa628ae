#include "analysis/requests/tracker.h"

#include "analysis/requests/figures.h"
#include "format/units.h"

#define RESTED_NS (200 * WT_MS)
#define FORGOTTEN_NS (120 * WT_SECOND)
#define MOST_OPEN 512
#define FREEZE_NS (250 * WT_MS)

struct open_request {
    struct wt_ctx_request is;
    uint64_t window;   /* the last that held it */
    uint64_t behind;   /* as gap_behind, for the gap that is open */
    uint64_t ended_ns; /* these two as the tracker had them when it began */
    uint32_t ended_among, among;
    bool has_changed;
};

bool wt_froze_behind_a_prompt(const struct wt_ctx_request *request)
{
    uint64_t other_gaps_ns =
        request->last_token_ns - request->first_token_ns - request->longest_gap_ns;
    return request->gap_behind && request->longest_gap_ns >= FREEZE_NS &&
           request->longest_gap_ns >= 3 * (other_gaps_ns / MAX(request->tokens, 1));
}

struct wt_share wt_share_of_record(const struct wt_window *record, uint64_t prompt_ns)
{
    bool is_prompt = record->flags & WTRACE_WITH_PROMPT;
    uint32_t size = (uint32_t)MAX(record->T, 1);
    return (struct wt_share){.request = (uint32_t)record->req,
                             .start_ns = prompt_ns,
                             .flags = record->win ? 0 : WT_REQUEST_KNOWS_START,
                             .drafted = is_prompt ? 0 : size - 1,
                             .emitted = (uint32_t)MAX(record->accepted, -1) + 1};
}

static void put(struct open_request *request, wt_request_visitor *visit, void *context)
{
    if (request->has_changed)
        visit(&request->is, context);
    request->has_changed = false;
}

static struct open_request *find(const struct wt_tracker *tracker, uint64_t id)
{
    for (size_t i = wt_count(tracker->open); i--;)
        if (WT_AT(tracker->open, struct open_request, i).is.id == id)
            return &WT_AT(tracker->open, struct open_request, i);
    return NULL;
}

/* Makes room by the one that has been away longest. */
static struct open_request *vacancy(struct wt_tracker *tracker, wt_request_visitor *visit,
                                    void *context)
{
    if (wt_count(tracker->open) < MOST_OPEN)
        return &WT_ADD(&tracker->open, struct open_request);
    struct open_request *oldest = WT_FIRST(tracker->open, struct open_request);
    WT_EACH (struct open_request, request, tracker->open)
        oldest = request->window < oldest->window ? request : oldest;
    put(oldest, visit, context);
    return oldest;
}

static void add_share(struct open_request *open, const struct wt_share *share, uint64_t end_ns)
{
    struct wt_ctx_request *request = &open->is;
    request->arrived_ns =
        share->arrived_ns ? MIN(share->arrived_ns, request->start_ns) : request->arrived_ns;
    request->prompt_tokens += share->prompt_tokens;
    request->repeated_tokens += share->repeated_tokens;
    request->shifts += share->shifts;
    request->drafted += share->drafted;
    request->accepted += share->drafted ? MAX(share->emitted, 1) - 1 : 0;
    request->end_ns =
        MAX(share->emitted && share->emitted_ns ? share->emitted_ns : end_ns, request->end_ns);
    if (!share->emitted)
        return;
    uint64_t gap_ns = request->tokens ? request->end_ns - request->last_token_ns : 0;
    if (gap_ns > request->longest_gap_ns) {
        request->longest_gap_ns = gap_ns;
        request->gap_end_ns = request->end_ns;
        request->gap_behind = open->behind;
    }
    request->held_ns += open->behind ? gap_ns : 0;
    request->first_token_ns = request->tokens ? request->first_token_ns : request->end_ns;
    request->last_token_ns = request->end_ns;
    request->tokens += share->emitted;
    open->behind = 0;
}

static void tell_tokens(const struct wt_tracker *tracker, const struct wt_ctx_request *request,
                        uint32_t count, uint64_t before_ns, void *context)
{
    struct wt_tokens tokens = {request->last_token_ns, 0, count, !before_ns};
    if (before_ns || request->flags & WT_REQUEST_KNOWS_START)
        tokens.wait_ns =
            MAX(tokens.time_ns - (before_ns ? before_ns : wt_request_range(request).from_ns), 1);
    tracker->on_tokens(&tokens, context);
}

static bool holds(const struct wt_share *shares, size_t count, uint64_t id)
{
    for (size_t i = 0; i < count; i++)
        if (shares[i].request == id)
            return true;
    return false;
}

/* Notes who has left the batch, and whose prompt the others are waiting behind. */
static void note_company(struct wt_tracker *tracker, const struct wt_share *shares, size_t count)
{
    const struct wt_share *longest = shares;
    for (size_t i = 0; i < count; i++)
        longest = shares[i].prompt_tokens > longest->prompt_tokens ? &shares[i] : longest;
    WT_EACH (struct open_request, request, tracker->open) {
        if (request->window == tracker->windows && !holds(shares, count, request->is.id)) {
            tracker->ended_ns = request->is.end_ns;
            tracker->ended_among = request->among;
        }
        if (count && longest->prompt_tokens > 1 && longest->request != request->is.id &&
            !request->behind)
            request->behind = longest->request + 1;
    }
    tracker->windows++;
}

void wt_track(struct wt_tracker *tracker, uint64_t start_ns, uint64_t end_ns,
              const struct wt_share *shares, size_t count, wt_request_visitor *visit, void *context)
{
    note_company(tracker, shares, count);
    for (const struct wt_share *share = shares; share < shares + count; share++) {
        struct open_request *request = find(tracker, share->request);
        if (!request) {
            uint64_t began_ns = share->start_ns ? share->start_ns : start_ns;
            request = vacancy(tracker, visit, context);
            *request = (struct open_request){.is = {.id = share->request,
                                                    .start_ns = began_ns,
                                                    .end_ns = began_ns,
                                                    .flags = share->flags,
                                                    .cached_tokens = share->cached_tokens},
                                             .ended_ns = tracker->ended_ns,
                                             .ended_among = tracker->ended_among};
        }
        uint64_t longest_ns = request->is.longest_gap_ns;
        uint64_t last_token_ns = request->is.last_token_ns;
        add_share(request, share, end_ns);
        if (share->emitted && tracker->on_tokens)
            tell_tokens(tracker, &request->is, share->emitted, last_token_ns, context);
        request->is.flags |= count > 1 ? WT_REQUEST_BATCHED : 0;
        request->is.busy_slots =
            request->is.arrived_ns && request->is.arrived_ns < request->ended_ns
                ? request->ended_among
                : 0;
        request->window = tracker->windows;
        request->among = (uint32_t)count;
        request->has_changed = true;
        if (request->is.longest_gap_ns > longest_ns && wt_froze_behind_a_prompt(&request->is))
            put(request, visit, context);
    }
}

void wt_tracker_flush(struct wt_tracker *tracker, uint64_t now_ns, wt_request_visitor *visit,
                      void *context)
{
    size_t kept = 0;
    WT_EACH (struct open_request, request, tracker->open) {
        uint64_t rested_ns = now_ns - MIN(request->is.end_ns, now_ns);
        if (rested_ns >= RESTED_NS)
            put(request, visit, context);
        if (rested_ns < FORGOTTEN_NS)
            WT_AT(tracker->open, struct open_request, kept++) = *request;
    }
    wt_array_truncate(tracker->open, kept);
    if (!kept)
        wt_array_free(&tracker->open);
}
