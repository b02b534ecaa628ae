/* The data of the page's charts. */
#ifndef WT_READER_REPORT_CHARTS_H
#define WT_READER_REPORT_CHARTS_H

#include "analysis/why/breakdown.h"
#include "reader/output/json.h"

void wt_put_charts(json_object *object, const struct wt_run *run,
                   const struct wt_breakdown *breakdown);

#endif
