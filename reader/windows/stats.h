/* What one pass over a window trace keeps. */
#ifndef WT_READER_WINDOWS_STATS_H
#define WT_READER_WINDOWS_STATS_H

#include "reader/base/series.h"
#include "reader/base/top.h"
#include "reader/input/trace.h"

#define WT_SLOWEST 10
#define WT_LISTED 100 /* outliers that are kept whole */
#define WT_LISTED_REQUESTS 1000
#define WT_EXACT_T 64 /* larger windows are grouped by powers of two */
#define WT_PROMPT_GROUP (WT_EXACT_T + 19)
#define WT_N_GROUPS (WT_PROMPT_GROUP + 1)
#define WT_MOVE_BINS 256

/* Windows of some kind, counted for their cost per token. */
struct wt_tally {
    uint64_t windows;
    int64_t T, accepted;
    double ms;
};

struct wt_window_sums {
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
    struct wt_vec totals;  /* these two only in detail: double, */
    struct wt_top longest; /* and struct wt_ranked_record */
};

/* After the phases and "other" in a bucket of the series. */
enum wt_window_value {
    WT_VALUE_MS = WT_N_PHASES + 1,
    WT_VALUE_TOKENS,
    WT_VALUE_MOVES,
    WT_VALUE_FILE_READS,
    WT_N_WINDOW_VALUES
};

/* Boundaries with a like number of moves, and the file reads of the window after each. */
struct wt_after_moves {
    double windows, moves, file_reads;
};

struct wt_window_stats {
    struct wt_window_sums decode, prompt, all;
    struct wt_vec totals; /* double */
    struct wt_top slowest;
    struct wt_group groups[WT_N_GROUPS];
    struct wt_request request;     /* the one being read */
    struct wt_top requests;        /* the slowest, in file order once the pass is over */
    struct wt_vec request_numbers; /* int32_t, one for each run */
    uint64_t request_count, prompted_requests, overfull;

    /* Only in detail. */
    struct wt_vec group_of; /* uint8_t for each record; WT_N_GROUPS for a flawed one */
    struct wt_series series;
    struct wt_after_moves after_moves[WT_MOVE_BINS];
    double last_moves;
};

/* `stats` starts zeroed. Returns -1 after a message. */
int wt_window_stats_read(struct wt_window_stats *stats, struct wt_trace *trace, int detail);
void wt_window_stats_free(struct wt_window_stats *stats);

static inline double wt_sums_ms(const struct wt_window_sums *sums)
{
    return sums->ms[1];
}

static inline double wt_sums_tokens(const struct wt_window_sums *sums)
{
    return (double)sums->accepted + (double)sums->windows;
}

/* Sums over the windows, or NaN where the source cannot know. `phase` may be WTRACE_OTHER. */
double wt_sums_phase(const struct wt_window_sums *sums, const struct wt_trace *trace, int phase);
double wt_sums_counter(const struct wt_window_sums *sums, const struct wt_trace *trace,
                       int counter);

/* Over the windows that counted it. */
double wt_mean_counter(const struct wt_window_sums *sums, const struct wt_trace *trace,
                       int counter);

#endif
