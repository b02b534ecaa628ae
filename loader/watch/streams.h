/* Follows each loop and renderer of the target: its pace, its outliers, its losses and its hangs.
 */
#ifndef WT_LOADER_STREAMS_H
#define WT_LOADER_STREAMS_H

#include "loader/output/output.h"
#include "loader/probes/attached.h"
#include "loader/watch/kernel.h"
#include "loader/watch/live.h"
#include "loader/watch/pace.h"
#include "loader/watch/samples.h"

struct wt_followed {
    struct wt_pace pace;
    struct wt_live *live;
    bool begun;
    uint64_t lost;                 /* as last passed on */
    uint64_t ended_ns;             /* of its latest span */
    uint64_t hang_since_ns;        /* the span that was last reported as a hang */
    struct wt_ctx_off_cpu longest; /* stretch of its thread, in the open span */
};

struct wt_streams {
    const struct wt_options *options;
    const struct wt_attached *attached;
    const struct wt_kernel *kernel;
    struct wt_output *output;
    struct wt_samples *samples;
    struct wt_ctx_capture facts; /* what all streams have in common */
    struct wt_followed all[WT_MAX_STREAMS];
    uint64_t unplaced, context_lost; /* as last passed on */
    uint64_t second_began_ns;
};

/* Sets the thresholds in BPF; call before any probe is attached. */
void wt_streams_prepare(struct wt_streams *streams);

/* Fills in output->facts.first from what is attached. */
void wt_streams_describe(struct wt_streams *streams);
void wt_streams_free(struct wt_streams *streams);

/* Takes note of new streams and losses. */
void wt_streams_poll(struct wt_streams *streams, uint64_t now_ns);

/* A span has ended; `entry` holds it, and `window` is NULL for a frame. */
void wt_streams_end_span(struct wt_streams *streams, const struct wt_entry *entry,
                         const struct wt_ctx_span *span, const struct wt_window *window);

void wt_streams_see_stretch(struct wt_streams *streams, const struct wt_ctx_off_cpu *stretch);

/* The start of the earliest open span that is already slow at `now_ns`, or UINT64_MAX. */
uint64_t wt_streams_slow_since(const struct wt_streams *streams, uint64_t now_ns);

/* The live view's lines for the second that has passed. */
void wt_streams_end_second(struct wt_streams *streams, uint64_t now_ns);

#endif
