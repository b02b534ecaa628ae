/* Decides what a run's user felt, and which comparison explains it. All thresholds of the verdict
 * are here and in norm.c; docs/why.md states them. */
#ifndef WT_ANALYSIS_WHY_JUDGE_H
#define WT_ANALYSIS_WHY_JUDGE_H

#include "analysis/why/findings.h"

/* Fills in `main`, `stall`, `also` and `prompt_cause`. */
void wt_judge(struct wt_findings *findings, const struct wt_culprit_table *judged,
              const struct wt_culprit_table *usual);

#endif
