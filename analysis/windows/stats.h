/* What one pass over a window trace keeps. */
#ifndef WT_ANALYSIS_WINDOWS_STATS_H
#define WT_ANALYSIS_WINDOWS_STATS_H

#include "analysis/base/quantile.h"
#include "analysis/base/series.h"
#include "analysis/base/top.h"
#include "analysis/windows/positions.h"
#include "analysis/windows/record.h"

#define WT_SLOWEST 10
#define WT_LISTED 100 /* outliers that are kept whole */
#define WT_LISTED_REQUESTS 1000
#define WT_EXACT_T 64 /* larger windows are grouped by powers of two */
#define WT_PROMPT_GROUP (WT_EXACT_T + 19)
#define WT_N_GROUPS (WT_PROMPT_GROUP + 1)
#define WT_LONGEST_RUN 64 /* records, which stay in the L1 cache for the loops over them */
#define WT_MOVE_BINS 256

/* Windows of some kind, counted for their cost per token. */
struct wt_tally {
    uint64_t windows;
    int64_t T, accepted;
    double ms;
    bool is_batched; /* its tokens are of several requests, so T says nothing of drafts */
};

struct wt_window_sums {
    uint32_t unknown_fields;
    uint64_t windows, staged_unknown;
    int64_t T, accepted;
    double ms[WT_N_TIMES], counts[WT_N_COUNTS];
};

struct wt_ranked_record {
    struct wt_rank rank; /* its total, and its index in the file */
    union wt_record record;
};

/* A run of windows with one `req`. Prompt windows count in `prompt_ms` alone. */
struct wt_request {
    struct wt_rank rank; /* ms per token, and its place in the file */
    int32_t req;
    struct wt_tally tally;
    double prompt_ms, max_ms, file_reads;
};

/* Windows of one size, or all that hold a prompt. */
struct wt_group {
    int32_t least_T, most_T;
    struct wt_tally tally;
    struct wt_top longest; /* in detail: struct wt_ranked_record */
};

/* In a bucket of the series. */
enum wt_window_value {
    WT_VALUE_MS,
    WT_VALUE_TOKENS,
    WT_N_WINDOW_VALUES
};

/* What a chart needs of a record. */
struct wt_window_brief {
    int32_t req, win;
    float phases[WT_N_PHASES + 1], moves, file_reads;
};

/* Boundaries with a like number of moves, and the file reads of the window after each. */
struct wt_after_moves {
    double windows, moves, file_reads;
};

/* Starts zeroed but for its first six members. */
struct wt_window_stats {
    bool in_detail;          /* only the summary can do without */
    bool keeps_briefs;       /* only the report needs them */
    uint32_t unknown_fields; /* as struct wt_ctx_capture has them */
    bool is_batched;
    uint64_t list_from, list_until; /* the indexes of the records that may be kept whole */

    struct wt_window_sums decode, prompt, all;
    GArray *totals; /* double, for each sound record, in order */
    struct wt_top slowest;
    struct wt_group groups[WT_N_GROUPS];
    struct wt_request request; /* the one being read */
    struct wt_top requests;    /* the slowest, in file order once the pass is over */
    GArray *request_numbers;   /* int32_t, one for each run */
    uint64_t request_count, prompted_requests, overfull;

    /* Only in detail. */
    GArray *group_of; /* uint8_t for each record; WT_N_GROUPS for a flawed one */
    GArray *briefs;   /* struct wt_window_brief for each record; zeros for a flawed one */
    struct wt_series series;
    struct wt_after_moves after_moves[WT_MOVE_BINS];
    double last_moves;
    struct wt_positions positions; /* of windows of one token */
};

/* Takes up to WT_LONGEST_RUN sound records of one request, all prompts or none. `index` is the
 * first one's in the file. */
void wt_window_stats_add(struct wt_window_stats *stats, const union wt_record *run, size_t count,
                         uint64_t index);
void wt_window_stats_finish(struct wt_window_stats *stats);
void wt_window_stats_free(struct wt_window_stats *stats);

/* In detail: copies the totals of the windows without a prompt, in order, and returns how many.
 * Each is divided by its group's item of `divisors`, unless that is NULL. */
size_t wt_copy_decode_totals(double *to, const struct wt_window_stats *stats,
                             const double *divisors);

/* Of every window's total. */
struct wt_percentiles wt_window_percentiles(const struct wt_window_stats *stats);

static inline double wt_sums_ms(const struct wt_window_sums *sums)
{
    return sums->ms[1];
}

static inline double wt_sums_tokens(const struct wt_window_sums *sums)
{
    return (double)sums->accepted + (double)sums->windows;
}

static inline double wt_tally_tokens(const struct wt_tally *tally)
{
    return (double)tally->accepted + (double)tally->windows;
}

/* The share of drafted tokens that were accepted; NaN without drafts. */
double wt_tally_acceptance(const struct wt_tally *tally);

/* Whether the source can know a field: WT_PHASE_BIT, WT_COUNTER_BIT or WT_POS_BIT. */
static inline bool wt_knows_field(uint32_t unknown_fields, uint32_t bit)
{
    return !(unknown_fields & bit);
}

/* Sums over the windows, or NaN where the source cannot know. `phase` may be WTRACE_OTHER. */
double wt_sums_phase(const struct wt_window_sums *sums, int phase);
double wt_sums_counter(const struct wt_window_sums *sums, int counter);

struct wt_phase_time {
    double ms;
    const char *name;
};

/* An array of the phases that took any time, largest first. */
GArray *wt_rank_phases(const struct wt_window_sums *sums);

/* Over the windows that counted it. */
double wt_mean_counter(const struct wt_window_sums *sums, int counter);

#endif
