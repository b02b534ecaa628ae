/* The event rows: a text file of slow frames, each a frame row followed by its events. */
#ifndef WT_FORMAT_ROWS_H
#define WT_FORMAT_ROWS_H

#include <stddef.h>

#include "format/wtrace_abi.h"

#define WT_ROWS_MAGIC "# hybrid-trace-v1"
#define WT_ROWS_HEADER                         \
    WT_ROWS_MAGIC "; times are monotonic us; " \
                  "type,frame,draw,time_us,route,pipeline_hash,shader_hash,ticket,a,b,c,d\n"
#define WT_UNKNOWN_STAGE 0xff /* of a compile, in place of an enum wtrace_stage */
#define WT_SLOW_FRAME_US 50000
#define WT_ROW_MAX 224 /* room for the longest row of either kind */

static inline uint64_t wt_frame_us(uint64_t start_ns, uint64_t end_ns)
{
    return end_ns < start_ns ? 0 : end_ns / 1000 - start_ns / 1000;
}

/* How many of a frame's events the ring still holds. */
static inline uint64_t wt_frame_retained(uint64_t events)
{
    return events < WTRACE_RING_EVENTS ? events : WTRACE_RING_EVENTS;
}

/* The slot of the frame's i-th oldest retained event. */
static inline size_t wt_frame_slot(uint64_t events, uint64_t i)
{
    return (size_t)((events - wt_frame_retained(events) + i) % WTRACE_RING_EVENTS);
}

/* Each writes one row with its newline into WT_ROW_MAX bytes, and returns where it ends. */
char *wt_put_frame_row(char *out, const struct wtrace_frame_data *frame);
char *wt_put_event_row(char *out, uint64_t frame, const struct wtrace_event_data *event);

#endif
