/* Requests on a time axis: the stages of each, and whom it waited behind. */
#ifndef WT_ANALYSIS_REQUESTS_STAGES_H
#define WT_ANALYSIS_REQUESTS_STAGES_H

#include "analysis/requests/figures.h"

#define WT_N_STAGES 3
extern const char *const wt_stage_names[WT_N_STAGES];

struct wt_staged_request {
    double worst_ms; /* the longest that its client waited for a token */
    const struct wt_ctx_request *is;
    uint64_t edges_ns[WT_N_STAGES + 1]; /* never falling; a stage that is not known is empty */
    struct wt_range gap;                /* its longest between two tokens */
    /* Indexes in the list, or -1: whose end gave it a slot, and whose prompt was in that gap. */
    int64_t queued_behind, froze_behind;
};

/* An array of them for the requests of wt_list_requests(), in the same order. */
GArray *wt_stage_requests(const struct wt_evidence *evidence);

/* Leaves about `most`: those that waited longest, and those that they waited behind. */
void wt_keep_worst_requests(GArray *requests, size_t most);

#endif
