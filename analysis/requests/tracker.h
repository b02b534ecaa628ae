/* Follows each request through the windows that hold it. */
#ifndef WT_ANALYSIS_REQUESTS_TRACKER_H
#define WT_ANALYSIS_REQUESTS_TRACKER_H

#include <stdbool.h>

#include "analysis/base/array.h"
#include "format/ctx.h"
#include "format/window.h"

/* One request's part in one window. A stamp that is not known is 0. */
struct wt_share {
    uint64_t request;
    uint64_t arrived_ns, start_ns, emitted_ns; /* the last two default to the window's ends */
    uint32_t flags;                            /* enum wt_request_flag; read in its first window */
    uint32_t prompt_tokens, cached_tokens, repeated_tokens, drafted, emitted, shifts;
};

typedef void wt_request_visitor(const struct wt_ctx_request *request, void *context);

/* Tokens that reach a client together. */
struct wt_tokens {
    uint64_t time_ns;
    uint64_t wait_ns; /* since its last token, or since its arrival; 0 if that is not known */
    uint32_t count;
    bool is_first;
};

/* Zeroed is empty. */
struct wt_tracker {
    void (*on_tokens)(const struct wt_tokens *tokens, void *context); /* of wt_track(); or NULL */
    GArray *open;
    uint64_t windows;
    uint64_t ended_ns;    /* the last work on a request that has since left the batch */
    uint32_t ended_among; /* how many that window held */
};

/* Visits at once a request whose stream has just frozen behind another's prompt. */
void wt_track(struct wt_tracker *tracker, uint64_t start_ns, uint64_t end_ns,
              const struct wt_share *shares, size_t count, wt_request_visitor *visit,
              void *context);

/* Visits the requests that have changed and then rested for a moment, and forgets old ones.
 * UINT64_MAX empties the tracker. */
void wt_tracker_flush(struct wt_tracker *tracker, uint64_t now_ns, wt_request_visitor *visit,
                      void *context);

/* For a loop with one request at a time. `prompt_ns` is when its prompt began, or 0. */
struct wt_share wt_share_of_record(const struct wt_window *record, uint64_t prompt_ns);

/* Whether anyone would notice the request's longest gap, and another's prompt was in it. */
bool wt_froze_behind_a_prompt(const struct wt_ctx_request *request);

#endif
