/* Which of a run's spans get a column of their own. Positions count the spans that are no prompts.
 */
#ifndef WT_ANALYSIS_CHARTS_THINNING_H
#define WT_ANALYSIS_CHARTS_THINNING_H

#include "analysis/why/findings.h"

struct wt_thinning {
    uint64_t count, prompt_count;
    uint64_t stride;        /* the most spans in a column */
    double pause_ms;        /* a longer time without spans ends a column */
    double least_prompt_ms; /* of those that are kept */
    uint64_t most_prompts;
    bool *is_single; /* by position; the caller's to free */
};

struct wt_thinning wt_plan_thinning(const struct wt_findings *findings, size_t most_columns);

/* From its start to its end, idle time and all. */
static inline double wt_wall_ms(const struct wt_judged_span *one)
{
    return one->span ? wt_to_ms(wt_span_ns(one->span)) : one->ms;
}

#endif
