/* Drains the ring buffer, and hands each message to whoever deals with it. */
#ifndef WT_LOADER_RING_H
#define WT_LOADER_RING_H

#include "loader/watch/streams.h"
#include "loader/watch/sums.h"

struct wt_ring {
    struct ring_buffer *buffer;
    struct wt_streams *streams;
    struct wt_sums *sums;
    int epoll;
    uint64_t allowance; /* bytes left to this drain */
};

int wt_ring_open(struct wt_ring *ring, struct wt_streams *streams, struct wt_sums *sums);
void wt_ring_close(struct wt_ring *ring);

/* Sleeps until BPF asks for a drain, the target ends, a signal comes or the time is up. */
void wt_ring_wait(const struct wt_ring *ring, uint64_t ns);

/* Takes at most one ring's worth, so that a fast target cannot keep us here. Returns whether
 * more is waiting. */
bool wt_ring_drain(struct wt_ring *ring);

#endif
