#include "analysis/requests/figures.h"

#include <math.h>

struct wt_request_figures wt_figures_of(const struct wt_ctx_request *request)
{
    double first_ms = wt_to_ms(request->first_token_ns),
           from_ms = wt_to_ms(wt_request_range(request).from_ns);
    double streamed_ms = wt_to_ms(request->last_token_ns) - first_ms;
    bool has_gaps = request->tokens > 1 && streamed_ms > 0;
    return (struct wt_request_figures){
        .prompt_tokens =
            request->flags & WT_REQUEST_KNOWS_PROMPT ? (double)request->prompt_tokens : NAN,
        .cached_tokens =
            request->flags & WT_REQUEST_KNOWS_CACHE ? (double)request->cached_tokens : NAN,
        .queue_ms = request->arrived_ns ? wt_to_ms(request->start_ns) - from_ms : NAN,
        .ttft_ms =
            request->tokens && request->flags & WT_REQUEST_KNOWS_START ? first_ms - from_ms : NAN,
        .tokens_per_second = has_gaps ? 1e3 * (request->tokens - 1) / streamed_ms : NAN,
        .longest_gap_ms = has_gaps ? wt_to_ms(request->longest_gap_ns) : NAN,
    };
}

static int by_arrival(const void *a, const void *b)
{
    return WT_ORDER(wt_request_range(*(const struct wt_ctx_request *const *)a).from_ns,
                    wt_request_range(*(const struct wt_ctx_request *const *)b).from_ns);
}

GArray *wt_list_requests(const struct wt_evidence *evidence)
{
    GArray *list = NULL;
    WT_EACH_VALUE (const struct wt_ctx_request, request, &evidence->requests)
        if (wt_range_overlaps(evidence->range, wt_request_range(request).from_ns, request->end_ns))
            WT_ADD(&list, const struct wt_ctx_request *) = request;
    wt_array_sort(list, by_arrival);
    return list;
}

const struct wt_ctx_request *wt_find_request(const struct wt_evidence *evidence, uint64_t id,
                                             uint64_t until_ns)
{
    const struct wt_ctx_request *found = NULL;
    WT_EACH_VALUE (const struct wt_ctx_request, request, &evidence->requests)
        if (request->id == id && request->start_ns <= until_ns &&
            (!found || request->start_ns > found->start_ns))
            found = request;
    return found;
}
