/* `wtrace report`: one self-contained page, with its data as JSON inside it. */
#ifndef WT_READER_REPORT_REPORT_H
#define WT_READER_REPORT_REPORT_H

#include "analysis/diff/diff.h"
#include "analysis/why/findings.h"
#include "reader/input/trace.h"

/* Of one run; or with a `diff`, of two. */
void wt_write_report(FILE *out, const struct wt_trace *traces, const struct wt_findings *findings,
                     const struct wt_diff *diff);

#endif
