/* One llama_context's window: from a decode to the next, or to the last thing done with its
 * outputs. */
#ifndef WT_LOADER_LLAMA_CONTEXT_H
#define WT_LOADER_LLAMA_CONTEXT_H

#include "loader/llama/arrivals.h"
#include "loader/llama/repeats.h"
#include "loader/llama/sequences.h"

/* A window that has ended. */
struct wt_llama_window {
    const struct wtrace_window_data *data;
    const struct wt_llama_mark *start, *end;
    const struct wt_share *shares;
    size_t count;
};

struct wt_llama_context;

/* What the contexts of one server share, in whichever of its processes. */
struct wt_llama_world {
    struct wt_arrivals arrivals;
    struct wt_repeats *repeats;
    uint64_t next_request;
    char unit[WT_UNIT]; /* its service or container */
    void *owner;
    void (*emit)(struct wt_llama_world *world, struct wt_llama_context *context,
                 const struct wt_llama_window *window);
};

/* Starts zeroed but for its first three members. */
struct wt_llama_context {
    struct wt_llama_world *world;
    uint64_t address;
    uint32_t cookie;

    struct wt_llama_context *drafts_for; /* then it has no windows of its own */
    int loop;                            /* its owner's: 1 more than the slot, or 0 */
    struct wt_ctx_load load;             /* and the load that is still to be told */

    struct wt_sequences sequences;
    struct wt_llama_hints hints;
    bool is_fetched_by_index; /* ever, so that we see which outputs it uses */

    bool is_open, has_returned, has_results, is_done;
    bool is_accepted; /* a token, and no output has been fetched since */
    struct wt_llama_mark start, latest;
    enum wtrace_phase phase; /* since `latest` */
    struct wtrace_window_data data;
    GArray *rows, *tokens;
};

/* Ends the open window and begins the next. */
void wt_llama_decode(struct wt_llama_context *context, const GArray *tokens,
                     const struct wt_llama_mark *mark);

/* Takes a call that uses the open window's outputs, or its decode's return. */
void wt_llama_use(struct wt_llama_context *context, const struct wt_llama_event *event);

/* The same for any call on its draft model. */
void wt_llama_draft(struct wt_llama_context *context, const struct wt_llama_event *event);

/* Whether a batch of another context is this one's batch again, before that was sampled. */
bool wt_llama_is_drafted_by(const struct wt_llama_context *context, const GArray *tokens,
                            uint32_t tid);

/* Its memory was cleared, or it was freed. */
void wt_llama_clear(struct wt_llama_context *context, const struct wt_llama_mark *mark);

/* A request's last window has no decode after it. UINT64_MAX ends any that has its results. */
void wt_llama_close_if_idle(struct wt_llama_context *context, uint64_t now_ns);

/* Leaves the open window out. */
void wt_llama_abandon(struct wt_llama_context *context);

void wt_llama_context_free(void *freed);

#endif
