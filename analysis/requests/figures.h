/* A request as its client saw it. What cannot be known is NaN. */
#ifndef WT_ANALYSIS_REQUESTS_FIGURES_H
#define WT_ANALYSIS_REQUESTS_FIGURES_H

#include "analysis/evidence.h"

struct wt_request_figures {
    double prompt_tokens, cached_tokens;
    double queue_ms, ttft_ms, tokens_per_second, longest_gap_ms;
};

struct wt_request_figures wt_figures_of(const struct wt_ctx_request *request);

/* From its arrival, or failing that from the first work on it. */
static inline struct wt_range wt_request_range(const struct wt_ctx_request *request)
{
    return (struct wt_range){request->arrived_ns ? request->arrived_ns : request->start_ns,
                             request->end_ns};
}

/* An array of the const struct wt_ctx_request * in the evidence's range, in order of arrival. */
GArray *wt_list_requests(const struct wt_evidence *evidence);

/* The last with that id that began by `until_ns`, or NULL. */
const struct wt_ctx_request *wt_find_request(const struct wt_evidence *evidence, uint64_t id,
                                             uint64_t until_ns);

#endif
