/* The same event and the same window as ours, for LTTng-UST. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tests/bench/lttng_events.h"

#if !defined(WT_BENCH_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define WT_BENCH_LTTNG_EVENTS_H

#include <lttng/tracepoint.h>
#include <stdint.h>

/* An event row's fields but for its time, which LTTng stamps itself. An array is the cheapest way
 * to hand them over. */
LTTNG_UST_TRACEPOINT_EVENT(bench, event, LTTNG_UST_TP_ARGS(const uint64_t *, row),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_array(uint64_t, row, row, 11)))

LTTNG_UST_TRACEPOINT_EVENT(bench, window, LTTNG_UST_TP_ARGS(const uint64_t *, record),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_array(uint64_t, record, record, 27)))

#endif

#include <lttng/tracepoint-event.h>
