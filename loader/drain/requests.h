/* Feeds each loop's tracker of requests, and passes on what that gives. */
#ifndef WT_LOADER_DRAIN_REQUESTS_H
#define WT_LOADER_DRAIN_REQUESTS_H

#include "loader/drain/drain.h"

/* WT_MESSAGE_REQUEST or WT_MESSAGE_BATCH. */
void wt_take_request_news(struct wt_drain *drain, const struct wt_message *message);

/* A prompt has ended, or with `record` a window. */
void wt_follow_requests(struct wt_drain *drain, size_t index, const struct wt_ctx_span *span,
                        const struct wt_window *record);

/* Puts the requests that have come to rest; with UINT64_MAX, all. */
void wt_put_requests(struct wt_drain *drain, uint64_t now_ns);

/* Puts all of one loop's, and frees what it kept for them. */
void wt_end_requests(struct wt_drain *drain, size_t loop);
void wt_free_requests(struct wt_drain *drain);

#endif
