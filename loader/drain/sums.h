/* The records that come about once a second: threads and their limits, memory, who had the CPU,
 * faults by file, and how idle the machine was. */
#ifndef WT_LOADER_DRAIN_SUMS_H
#define WT_LOADER_DRAIN_SUMS_H

#include "loader/drain/drain.h"

struct wt_sums *wt_sums_new(void);
void wt_sums_free(struct wt_sums *sums);

void wt_take_thread_report(struct wt_drain *drain, const struct wt_thread_message *message);

/* `rival` had the CPU for that long while `task` was ready to run. */
void wt_sum_rival(struct wt_drain *drain, const struct wt_task_facts *task,
                  const struct wt_task_facts *rival, uint64_t ns);

/* Puts what has been summed, if a second has passed or `now` says so. */
void wt_put_sums(struct wt_drain *drain, uint64_t now_ns, bool now);

/* As the capture ends: what each thread has not reported yet. */
void wt_put_unreported_threads(struct wt_drain *drain, uint64_t now_ns);

#endif
