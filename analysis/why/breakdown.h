/* Sorts a run's spans into groups that a verdict can compare, and sums each group. */
#ifndef WT_ANALYSIS_WHY_BREAKDOWN_H
#define WT_ANALYSIS_WHY_BREAKDOWN_H

#include "analysis/why/norm.h"
#include "analysis/why/profile.h"

#define WT_STALL_MS 50 /* a span that is this much late is a stall */

enum wt_span_group {
    WT_SPANS_USUAL,
    WT_SPANS_LATE,
    WT_SPANS_SLOWER,  /* not late, but in the slower part of a trend */
    WT_SPANS_BETWEEN, /* in the middle of a drift */
    WT_SPANS_LOADING,
    WT_SPANS_PROMPT,  /* prompt spans, and windows that hold a prompt */
    WT_SPANS_OUTSIDE, /* usual ones outside the time that was asked for */
    WT_N_SPAN_GROUPS
};
#define WT_SPANS(NAME) (1U << WT_SPANS_##NAME)
#define WT_JUDGED_SPANS (WT_SPANS(USUAL) | WT_SPANS(LATE) | WT_SPANS(SLOWER) | WT_SPANS(BETWEEN))
#define WT_ORDINARY_SPANS (WT_SPANS(USUAL) | WT_SPANS(OUTSIDE))

struct wt_slow_span {
    struct wt_rank rank; /* its ms, and its record's index or frame's number */
    double expected_ms;  /* NaN if not known */
    bool is_late; /* a frame over the rows' threshold, or a prompt, is listed without being */
    bool is_loading;
    struct wt_account account;
    const union wt_record *record; /* these two are the run's, or NULL */
    const struct wt_digest *digest;
    struct wt_ctx_span span; /* without a `tid` if the context has none */
};

/* Late spans in a row. */
struct wt_burst {
    double start_ms;
    uint32_t cause; /* of the first */
};

struct wt_breakdown {
    struct wt_norm norm;
    bool has_kernel, has_paths;
    struct wt_profile groups[WT_N_SPAN_GROUPS];
    struct wt_total all;            /* every frame, or every window without a prompt */
    struct wt_total prompt_windows; /* the other windows */
    double prompt_count; /* one request's may be a span, or windows, or a span and then a window */
    double without_span; /* windows that the context does not cover */
    double slow_count, late_count, stall_count, freeze_count, missed_beats;
    double late_ms;          /* of the late spans, beyond what was expected */
    double vsync_ms;         /* pacing that the program declared */
    GArray *bursts;          /* struct wt_burst: the first ones */
    struct wt_range slower;  /* when the trend's slower part was */
    struct wt_top slow;      /* struct wt_slow_span, longest first */
    struct wt_series series; /* of `all`, by cause */
};

/* The run's statistics must be in detail, and the run must outlast the breakdown. */
void wt_break_down(struct wt_breakdown *breakdown, const struct wt_run *run);
void wt_breakdown_free(struct wt_breakdown *breakdown);

/* One span as the breakdown judged it. */
struct wt_judged_span {
    const struct wt_ctx_span *span;   /* NULL, or without a `tid`, if the context has none */
    const struct wt_ctx_zones *zones; /* or NULL */
    uint64_t number;
    double ms, expected_ms, missed_beats; /* the first is without its idle time */
    enum wt_span_group group;
    struct wt_account account;
};

typedef void wt_span_visitor(const struct wt_judged_span *span, void *visitor);

/* Goes over the spans in the run's range again, in order. */
void wt_visit_spans(const struct wt_breakdown *breakdown, const struct wt_run *run,
                    wt_span_visitor *visit, void *visitor);

/* `groups` is a set of WT_SPANS(). The profile is the caller's to free. */
struct wt_total wt_total_of(const struct wt_breakdown *breakdown, uint32_t groups);
struct wt_profile wt_profile_of(const struct wt_breakdown *breakdown, uint32_t groups);

#endif
