/* A thread that spins wakes nobody and is woken by nobody, so whom it waits for must be inferred.
 */
#ifndef WT_ANALYSIS_PATH_PARTNER_H
#define WT_ANALYSIS_PATH_PARTNER_H

#include "analysis/path/history.h"

/* Of a process's threads, the one that `spinner` most likely waited for between two times, or NULL.
 * It is one that was held up or at work then, and that spins too or that the spinner woke. */
const struct wt_thread_history *wt_spin_partner(const GPtrArray *threads,
                                                const struct wt_thread_history *spinner,
                                                uint64_t from_ns, uint64_t to_ns);

#endif
