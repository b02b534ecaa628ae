/* What goes wrong in how a server serves its requests, on a machine that may be fine. */
#ifndef WT_ANALYSIS_WHY_SERVING_H
#define WT_ANALYSIS_WHY_SERVING_H

#include "analysis/run.h"

/* In the order in which they are told. */
enum wt_serving_kind {
    WT_SERVING_RELOADS,      /* count; ms in all */
    WT_SERVING_FROZEN,       /* count of streams; `request`'s gap in ms; `other` had the prompt */
    WT_SERVING_CACHE_MISS,   /* count; ms wasted in all; `request` is the worst */
    WT_SERVING_SLOTS_BUSY,   /* count; `request` waited longest, for ms */
    WT_SERVING_DRAFT,        /* ms a token, against `other_ms` without; `share` was accepted */
    WT_SERVING_GRAMMAR,      /* ms a token, against `other_ms` in the model; `share` of the time */
    WT_SERVING_SAMPLING,     /* the same */
    WT_SERVING_LONG_CONTEXT, /* see `line` */
    WT_N_SERVING_KINDS
};

struct wt_serving_finding {
    bool is_found, is_felt;
    double count, ms, other_ms, share, drafting_share;
    const struct wt_ctx_request *request, *other;
};

struct wt_serving {
    struct wt_serving_finding of[WT_N_SERVING_KINDS];
    struct wt_cost_line line;
    double requests;
    bool is_felt;     /* any of them */
    bool comes_first; /* one has cost its clients more than the main finding */
};

struct wt_findings;
struct wt_culprit_table;

/* Fills in findings->serving, and takes back a main finding that it explains. */
void wt_judge_serving(struct wt_findings *findings, const struct wt_culprit_table *judged);

#endif
