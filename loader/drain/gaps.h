/* The times in which a process had code with probes, and they were not attached yet. A target's gap
 * is kept back until a span comes from that code, since it may have hidden nothing. */
#ifndef WT_LOADER_DRAIN_GAPS_H
#define WT_LOADER_DRAIN_GAPS_H

#include "loader/drain/drain.h"

/* Its times are on the tracer's clock. For WT_NOT_A_TARGET it is put at once. */
void wt_note_gap(struct wt_drain *drain, uint32_t process, pid_t pid, uint64_t from_ns,
                 uint64_t until_ns);

/* The process says that it has not begun a loop in its new code. */
void wt_cancel_gap(struct wt_drain *drain, uint32_t process);

/* Puts what has been kept back. `process` may be WT_ANY_PROCESS. */
void wt_put_gaps(struct wt_drain *drain, uint32_t process, bool has_loop);

#endif
