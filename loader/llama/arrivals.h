/* Requests that have come in and not begun. A prompt is matched with its arrival by its length,
 * or in order where that is not known. */
#ifndef WT_LOADER_LLAMA_ARRIVALS_H
#define WT_LOADER_LLAMA_ARRIVALS_H

#include <stdbool.h>

#include "analysis/base/array.h"

#define WT_ANY_LENGTH 0

/* Zeroed is empty. */
struct wt_arrivals {
    GArray *waiting, *received;
};

/* A server has a request, for which it may first have to load a model; and has answered it, which
 * may be without any generation. */
void wt_note_received(struct wt_arrivals *arrivals, uint64_t handle, uint64_t time_ns);
void wt_note_answered(struct wt_arrivals *arrivals, uint64_t handle);

/* One of any length is the oldest that was received. */
void wt_note_arrival(struct wt_arrivals *arrivals, uint32_t tokens, uint64_t time_ns);

/* When the request came that began at `start_ns`, or 0. `was_idle` says that the server had
 * nothing to do before it, so that what has waited for long was no request. */
uint64_t wt_take_arrival(struct wt_arrivals *arrivals, uint32_t tokens, uint64_t start_ns,
                         bool was_idle);

void wt_arrivals_free(struct wt_arrivals *arrivals);

#endif
