/* `wtrace requests`: a row for each client's request. */
#ifndef WT_READER_REQUESTS_LIST_H
#define WT_READER_REQUESTS_LIST_H

#include <stdio.h>

#include "reader/input/trace.h"
#include "reader/output/json.h"
#include "reader/output/result.h"

/* Returns how many. */
uint64_t wt_write_request_list(FILE *out, const struct wt_trace *trace, enum wt_list_format format);

void wt_put_request(json_object *row, const struct wt_evidence *evidence,
                    const struct wt_ctx_request *request);

#endif
