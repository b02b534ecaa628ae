/* The first paragraph of `wtrace why`: what people felt, the culprit, and what to try. */
#ifndef WT_READER_WHY_VERDICT_H
#define WT_READER_WHY_VERDICT_H

#include "analysis/why/findings.h"

/* These two are the caller's to free. */
GString *wt_verdict(const struct wt_findings *findings);

/* Sentences on what the capture lacks. */
GPtrArray *wt_caveats(const struct wt_findings *findings);

/* One of those, or NULL. The caller frees it. */
char *wt_describe_gaps(const struct wt_evidence *evidence);

/* "window" or "frame". */
static inline const char *wt_unit_of(const struct wt_findings *findings)
{
    return wt_run_is_frames(findings->run) ? "frame" : "window";
}

#endif
