/* `wtrace report` of one trace or two. Their window statistics must keep briefs. */
#ifndef WT_READER_REPORT_REPORT_H
#define WT_READER_REPORT_REPORT_H

#include "analysis/diff/diff.h"
#include "analysis/why/findings.h"
#include "reader/input/trace.h"
#include "reader/output/json.h"

/* Of one run; or with a `diff`, of two. */
void wt_write_report(FILE *out, const struct wt_trace *traces, const struct wt_findings *findings,
                     const struct wt_diff *diff);

/* All that the page shows of one run, in that part of its room. */
void wt_put_run(json_object *run, const struct wt_trace *trace, const struct wt_findings *findings,
                double room);

#endif
