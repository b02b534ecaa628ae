/* The one drain: it takes what BPF sends, finds each span's critical path, and hands entries to the
 * sinks. Its parts share this struct, and each keeps to its own member. */
#ifndef WT_LOADER_DRAIN_DRAIN_H
#define WT_LOADER_DRAIN_DRAIN_H

#include "analysis/pace.h"
#include "analysis/path/history.h"
#include "analysis/requests/tracker.h"
#include "analysis/slowdown.h"
#include "loader/probes/kernel.h"
#include "loader/sinks/sinks.h"
#include "loader/stacks/stacks.h"
#include "loader/targets.h"

/* What the drain knows of one slot of struct wt_capture's loops. */
struct wt_loop_view {
    struct wt_pace pace;
    struct wt_slowdown slowdown;
    bool has_begun;
    unsigned ticks_closed;
    uint32_t cookie;
    uint64_t lost;                 /* as last passed on */
    uint64_t hang_since_ns;        /* the span that was last reported as a hang */
    uint64_t ordinary_ns, slow_ns; /* leaky buckets for the stacks of each kind of span */
    uint32_t skipped[2];           /* such spans in a row that have gone without */
    struct wt_tracker requests;
    bool is_batched; /* its windows come with their shares */
    GArray *shares;  /* struct wt_share: of the window that comes next */
    uint64_t shares_window,
        prompt_tokens;  /* that window's number; and the next prompt's length, plus 1 */
    uint64_t prompt_ns; /* when the prompt began that the next window ends, or 0 */
    double paced_share; /* of its recent frames' time */
    double samples, samples_in_driver; /* recent ones of its thread */
};

struct wt_drain {
    const struct wt_options *options;
    const struct wt_programs *programs;
    const struct wt_kernel *kernel;
    const struct wt_targets *targets;
    struct wt_sinks *sinks;
    struct wt_dictionary *dictionary;
    struct wt_ctx_capture facts; /* what all loops have in common */

    struct ring_buffer *ring;
    uint64_t allowance; /* bytes left to this drain */
    struct wt_stacks stacks;
    struct wt_history history;
    struct wt_loop_view loops[WT_MAX_LOOPS];
    struct wt_ctx_gap gaps[WT_MAX_PROCESSES]; /* see gaps.h */
    size_t first_in_gap[WT_MAX_PROCESSES];    /* the binaries before it were probed throughout */
    uint64_t spans;
    bool has_told_full_map;
    bool is_refused;                 /* a source has given up, and said why */
    uint64_t unplaced, context_lost; /* as last passed on */
    struct wt_sums *sums;
    struct wt_stop_message stops[8]; /* the latest */
    size_t n_stops;
};

/* The members down to `dictionary` are set. Call it before any probe is attached. */
int wt_drain_open(struct wt_drain *drain);
void wt_drain_close(struct wt_drain *drain);

/* Takes at most one ring's worth, so that a fast target cannot keep us here. Returns whether more
 * is waiting. */
bool wt_drain_ring(struct wt_drain *drain, uint64_t now_ns);

/* A few times a second: hangs, sums, and letting go of what no open span needs. */
void wt_drain_tick(struct wt_drain *drain, uint64_t now_ns);

/* As a process or the capture ends: what has not been reported yet. WT_ANY_PROCESS is for all. */
void wt_drain_remainders(struct wt_drain *drain, uint32_t process, uint64_t now_ns);

struct wt_outlet wt_drain_outlet(struct wt_drain *drain);

#endif
