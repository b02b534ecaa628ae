/* What one pass over event rows keeps. */
#ifndef WT_READER_FRAMES_STATS_H
#define WT_READER_FRAMES_STATS_H

#include "reader/frames/digest.h"
#include "reader/input/trace.h"

#define WT_WORST_FRAMES 100 /* that are kept whole */

/* Events with one type, reason, kind or status. */
struct wt_event_tally {
    uint64_t number, count;
    double us, max_us; /* on the render thread; for a finish, its fence wait */
    double submit_us;  /* finishes only */
};

struct wt_shader {
    uint64_t hash, required, speculative;
    uint16_t stage;
    double compile_us, caller_wait_us;
};

/* A frame of the rows, for when no .ctx has its span. */
struct wt_frame_time {
    uint64_t number, duration_us, declared_us[WTRACE_N_DECLARED];
};

struct wt_frame_stats {
    uint64_t frames, events, bad_times;
    double retained, overwritten, duration_us;
    double queue_wait_us, compile_us;                    /* of required compiles */
    struct wt_event_tally known[WTRACE_EVENT_TYPES_END]; /* by type */
    struct wt_map unknown, finishes, shortages, submits; /* struct wt_event_tally */
    uint64_t transitions_to[2];                          /* by route */
    struct wt_map shaders;                               /* struct wt_shader, over `jobs` */
    struct wt_vec row_jobs, jobs;                        /* the second has those of .ctx too */
    struct wt_top worst;                                 /* struct wt_digest */
    struct wt_vec times;                                 /* only in detail: struct wt_frame_time */
};

/* `stats` starts zeroed. Returns -1 after a message. */
int wt_frame_stats_read(struct wt_frame_stats *stats, struct wt_trace *trace, int detail);
void wt_frame_stats_free(struct wt_frame_stats *stats);

#endif
