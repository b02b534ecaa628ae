/* The times of --since, --until and --at, as people type them. */
#ifndef WT_READER_TIMES_H
#define WT_READER_TIMES_H

#include "analysis/evidence.h"

struct wt_time {
    enum {
        WT_TIME_NOT_GIVEN,
        WT_TIME_INTO_CAPTURE,
        WT_TIME_OF_DAY, /* in the local time zone */
        WT_TIME_UNIX
    } kind;
    double seconds;
    bool is_whole_minute; /* it was written without seconds */
};

struct wt_times {
    struct wt_time since, until, at;
};

#define WT_TIME_FORMS                                                                             \
    "14:02, 14:02:11.5, 2:02pm, \"2026-03-01 14:02\", 2026-03-01T13:02:11Z, @1772370131, or 90s " \
    "or 5m into the capture"

/* False if the text is none of WT_TIME_FORMS. */
bool wt_parse_time(const char *text, struct wt_time *time);

static inline bool wt_times_are_given(const struct wt_times *times)
{
    return times->since.kind || times->until.kind || times->at.kind;
}

/* Returns -1 after a message if the capture has nothing in that time. */
int wt_resolve_times(const struct wt_times *times, const struct wt_evidence *evidence,
                     const char *name, struct wt_range *range);

#endif
