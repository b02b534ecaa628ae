/* `wtrace why`: a verdict, the culprits, the causes, the evidence and each slow span. */
#ifndef WT_READER_WHY_WHY_H
#define WT_READER_WHY_WHY_H

#include "analysis/why/findings.h"
#include "reader/output/result.h"

json_object *wt_why_json(const struct wt_trace *trace, const struct wt_findings *findings,
                         size_t most_slow);
void wt_print_why(FILE *out, const struct wt_findings *findings);

/* Parts of the JSON. Shares are of `of_ms`. */
void wt_put_culprits(json_object *rows, const GArray *blames, double of_ms, size_t most);
void wt_put_slow(json_object *item, const struct wt_trace *trace, const struct wt_slow *slow);
void wt_put_places(json_object *rows, const struct wt_evidence *evidence, const GArray *places);

/* A table of culprits, for `diff` too. */
void wt_print_culprits(FILE *out, const char *title, const GArray *blames);

#endif
