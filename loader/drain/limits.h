/* The limits that a target runs under, and the machine around it, as records. */
#ifndef WT_LOADER_DRAIN_LIMITS_H
#define WT_LOADER_DRAIN_LIMITS_H

#include <sys/types.h>

#include "bpf/messages.h"

struct wt_ctx_limits wt_cpu_limits(const struct wt_thread_message *message, uint32_t online_cpus);
struct wt_ctx_memory wt_memory_of(const struct wt_thread_message *message, pid_t thread);

/* The totals since the machine started; zeros if they cannot be read. */
struct wt_ctx_cpus wt_read_cpus(void);

#endif
