/* A trace of either kind, known by its content, with its .ctx. It is read once, from first record
 * to last, so it may be a pipe or a file that still grows. */
#ifndef WT_READER_INPUT_TRACE_H
#define WT_READER_INPUT_TRACE_H

#include <stdio.h>

#include "reader/input/context.h"
#include "reader/input/rows.h"

struct wt_trace {
    const char *path; /* the caller's */
    struct wt_source source;
    struct wt_rows rows;
    struct wt_context context;
    struct wt_run run;
    GPtrArray *notes;
    uint64_t records; /* window records so far, so the last one's index + 1 */
    uint64_t flawed, first_flawed;
    const char *first_flaw;
    bool is_refused; /* it is past one of limits.h, and the user has been told */
};

/* Loads the evidence: only the summary and its CSV can do without `in_detail`. Returns -1 after a
 * message. Close the trace either way. */
int wt_trace_open(struct wt_trace *trace, const char *path, bool in_detail);
void wt_trace_close(struct wt_trace *trace);

/* Reads the whole trace into its run's statistics. Returns -1 after a message. */
int wt_trace_read(struct wt_trace *trace);

/* Or a piece at a time. What these give lasts until the next call. They give NULL at the end or
 * after an error. */
const union wt_record *wt_trace_any_record(struct wt_trace *trace);
const union wt_record *wt_trace_sound_record(struct wt_trace *trace);
const struct wt_frame *wt_trace_frame(struct wt_trace *trace);

/* For whoever keeps what it reads. Past the limit, it says so and the trace is refused. */
bool wt_trace_is_past(struct wt_trace *trace, enum wt_limit limit, uint64_t count);

/* After the NULL: notes what was left out, and returns -1 if there was an error. */
int wt_trace_finish(struct wt_trace *trace);

/* Whether the source can know a field: WT_PHASE_BIT, WT_COUNTER_BIT or WT_POS_BIT. */
static inline bool wt_trace_knows(const struct wt_trace *trace, unsigned bit)
{
    return wt_knows_field(trace->run.evidence.capture.unknown_fields, bit);
}

#endif
