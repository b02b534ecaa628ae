/* The evidence for a finding, and the advice that follows from it. */
#ifndef WT_READER_WHY_GROUNDS_H
#define WT_READER_WHY_GROUNDS_H

#include "analysis/why/findings.h"

/* Appends " (evidence). Who waited for whom. Advice." to the sentence that states the finding. */
void wt_append_grounds(GString *text, const struct wt_findings *findings,
                       const struct wt_finding *finding);

/* "window 3 of request 0" or "frame 412". */
#define WT_SPAN_NAME_MAX 64
const char *wt_format_span_name(char out[static WT_SPAN_NAME_MAX], const struct wt_slow_span *slow);
#define WT_SPAN_NAME(slow) wt_format_span_name((char[WT_SPAN_NAME_MAX]){0}, slow)

/* "a route transition to specialised", or "the creation of a pipeline". */
const char *wt_format_transition(char out[static WT_SPAN_NAME_MAX],
                                 const struct wt_event *transition);
#define WT_TRANSITION(event) wt_format_transition((char[WT_SPAN_NAME_MAX]){0}, event)

#endif
