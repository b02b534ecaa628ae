/* A frame's events, and what their numbers mean. */
#ifndef WT_ANALYSIS_FRAMES_EVENT_H
#define WT_ANALYSIS_FRAMES_EVENT_H

#include "analysis/base/array.h"
#include "format/wtrace_abi.h"

#define WT_MAX_EVENT_US 10000000000000ULL /* the same 116 days as a window's limit */

struct wt_event {
    uint64_t type, frame, draw, time_us, route, pipeline_hash, shader_hash, ticket, a, b, c, d;
};

struct wt_frame_row {
    uint64_t number, duration_us, retained, overwritten;
};

struct wt_frame {
    struct wt_frame_row row;
    GArray *events; /* struct wt_event */
};

struct wt_interval {
    uint64_t start_us, end_us;
};

/* These give NULL for a number without a name. */
const char *wt_event_name(uint64_t type);
const char *wt_finish_name(uint64_t reason);
const char *wt_shortage_name(uint64_t kind);
const char *wt_submit_name(uint64_t status);
const char *wt_route_name(uint64_t route);
const char *wt_stage_name(uint64_t stage);

/* The name of a, b, c or d, counted from 0: "" if reserved, its letter for an unknown type. */
const char *wt_argument_name(uint64_t type, int argument);

/* A finish's reason, a shortage's kind, a submit's status, the route taken or a shader's stage. */
const char *wt_event_detail(const struct wt_event *event);

/* 0 if a stamp was not taken, or the two are out of order or absurdly far apart. */
static inline uint64_t wt_elapsed_us(uint64_t from, uint64_t to)
{
    return from && to > from && to - from <= WT_MAX_EVENT_US ? to - from : 0;
}

static inline uint64_t wt_sane_us(uint64_t duration)
{
    return duration <= WT_MAX_EVENT_US ? duration : 0;
}

static inline uint64_t wt_interval_us(struct wt_interval interval)
{
    return interval.end_us - interval.start_us;
}

/* When the event kept the render thread; empty if it did not. */
struct wt_interval wt_event_interval(const struct wt_event *event);

static inline uint64_t wt_event_us(const struct wt_event *event)
{
    return wt_interval_us(wt_event_interval(event));
}

/* Whether a time of the event is not to be believed, and so counts as 0. */
int wt_event_has_bad_time(const struct wt_event *event);

/* Types 7, 14, 15 and 16. */
int wt_event_builds_pipeline(uint64_t type);

#endif
