/* A window or frame that does not end leaves no record, so it is reported while it hangs. */
#ifndef WT_LOADER_DRAIN_HANG_H
#define WT_LOADER_DRAIN_HANG_H

#include "loader/drain/drain.h"

/* Reports each open span that is long overdue, once, with its thread's state and stack. */
void wt_report_hangs(struct wt_drain *drain, uint64_t now_ns);

#endif
