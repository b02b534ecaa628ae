/* `wtrace report`: one self-contained HTML page. Its script draws it from the JSON inside it. */
#ifndef WT_READER_REPORT_REPORT_H
#define WT_READER_REPORT_REPORT_H

#include "reader/why/division.h"

/* Of one run, or with `count` 2 of both and their comparison. */
void wt_write_report(FILE *out, struct wt_study *const *studies,
                     const struct wt_division *divisions, int count);

#endif
