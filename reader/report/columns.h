/* Columns as JSON: an array for each figure, since there are thousands. */
#ifndef WT_READER_REPORT_COLUMNS_H
#define WT_READER_REPORT_COLUMNS_H

#include "analysis/why/findings.h"
#include "reader/output/json.h"

/* Puts `spans` and `prompts`, and the `definitions` that they name by index. */
void wt_put_columns(json_object *run, const struct wt_findings *findings, size_t most);

#endif
