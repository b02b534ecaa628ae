/* Follows each loop and renderer: its beginning, its spans, its pace, its outliers and its losses.
 */
#ifndef WT_LOADER_DRAIN_LOOPS_H
#define WT_LOADER_DRAIN_LOOPS_H

#include "loader/drain/drain.h"

/* Sets the thresholds in BPF. */
void wt_prepare_loops(struct wt_drain *drain);

/* Takes note of new and closed loops, and of losses. */
void wt_poll_loops(struct wt_drain *drain, uint64_t now_ns);

/* With no file to each slot, one whose loop has closed can be anyone's. Call it at each tick. */
void wt_free_closed_slots(struct wt_drain *drain);

/* Tells the sinks what a process is called. */
void wt_put_target(const struct wt_drain *drain, uint32_t process);

void wt_take_span(struct wt_drain *drain, const struct wt_span_message *message);
void wt_take_compile(struct wt_drain *drain, const struct wt_compile_message *message);

/* When the earliest span began that is open or may be opened again, or UINT64_MAX. */
uint64_t wt_oldest_open_ns(const struct wt_drain *drain);

/* The facts of a file for a loop that this probe finds. */
struct wt_ctx_capture wt_facts_of(const struct wt_drain *drain, uint32_t cookie,
                                  uint32_t trace_kind);

/* Whether a long wait of this loop's may be a pause: it is a player that paces itself, and that
 * has no probes of its own with which to say so. */
bool wt_may_pause(const struct wt_drain *drain, const struct wt_loop_view *loop);

#endif
