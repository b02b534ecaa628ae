/* The one file of a report: its libraries, its script, and its data as JSON. */
#ifndef WT_READER_REPORT_PAGE_H
#define WT_READER_REPORT_PAGE_H

#include "reader/output/json.h"

/* Fills in the page's data. `room` is 1 at first, and less if the page came out too large. */
typedef void wt_page_filler(json_object *data, const void *source, double room);

void wt_write_page(FILE *out, wt_page_filler *fill, const void *source);

#endif
