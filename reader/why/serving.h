/* What the verdict says of how a server served its requests. */
#ifndef WT_READER_WHY_SERVING_H
#define WT_READER_WHY_SERVING_H

#include "analysis/why/findings.h"

/* Appends a sentence or two on the finding, with the flag to change. */
void wt_append_serving(GString *text, const struct wt_findings *findings,
                       enum wt_serving_kind kind);

/* Appends how one request went. */
void wt_append_request(GString *text, const struct wt_ctx_request *request);

const char *wt_serving_name(enum wt_serving_kind kind);

#endif
