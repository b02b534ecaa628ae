/* A run on a time axis, in a bounded number of columns. A column is one span near a late one, and
 * elsewhere the sum of neighbours. It keeps its longest member, so no spike is averaged away.
 * Times are ms from the capture's start. Spans without stamps are laid end to end. */
#ifndef WT_ANALYSIS_CHARTS_COLUMNS_H
#define WT_ANALYSIS_CHARTS_COLUMNS_H

#include "analysis/why/findings.h"

#define WT_CHARTED_ZONES 6 /* by name; then come all others, and the time in none */

/* What there is to show of a column's longest span. */
struct wt_span_detail {
    double start_ms, ms, expected_ms;
    uint64_t number;
    int32_t req, win; /* of a window; a prompt span has -1 for the second */
    bool is_late;
    /* Only for a column of one span. */
    GArray *parts; /* struct wt_path_part: the largest culprits, each with its main stack */
    GArray *steps; /* struct wt_timed_step, if the capture has them */
    GArray *zones; /* struct wt_zone: the longest, counted from the span's start */
};

struct wt_column {
    double start_ms, end_ms;
    double count, ms, late, missed_beats; /* these and the next are sums */
    double causes[WT_MAX_CAUSES], phases[WT_N_PHASES + 1], zones[WT_CHARTED_ZONES + 2];
    double moves, file_reads;
    struct wt_span_detail longest;
};

struct wt_columns {
    GArray *spans;   /* struct wt_column, of frames or decode windows */
    GArray *prompts; /* the same of the longest prompts, one each */
    uint64_t prompt_count;
};

/* Makes about `most` columns, or one for each span. Phases need the statistics' briefs. */
struct wt_columns wt_make_columns(const struct wt_findings *findings, size_t most);
void wt_columns_free(struct wt_columns *columns);

static inline double wt_ms_into(const struct wt_evidence *evidence, uint64_t time_ns)
{
    uint64_t start_ns = evidence->capture.start_ns;
    return time_ns >= start_ns ? wt_to_ms(time_ns - start_ns) : -wt_to_ms(start_ns - time_ns);
}

#endif
