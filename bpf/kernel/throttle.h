/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * How much of a wait for a CPU was a quota's doing.
 */
#ifndef WT_BPF_KERNEL_THROTTLE_H
#define WT_BPF_KERNEL_THROTTLE_H

#include "bpf/kernel/types.h"

#define NOTABLE_NS (100 * WT_US) /* a shorter wait for a CPU is the cost of waking */

/* The throttled clock of the target's run queue on one CPU, as last seen there. */
struct throttle {
    uint64_t cfs_rq, clock_ns;
    uint64_t ended_ns, length_ns; /* the last time that it had moved, and by how much */
};

WT_MAP(wt_throttles, PERCPU_ARRAY, 1, uint32_t, struct throttle, 0);

/* The older clock is scaled by the CPU's frequency and capacity. */
#define THROTTLED_CLOCK(read, queue)                                 \
    (bpf_core_field_exists(struct cfs_rq, throttled_clock_self_time) \
         ? read(queue, throttled_clock_self_time)                    \
         : read(queue, throttled_clock_pelt_time))
#define LOAD(queue, field) (queue)->field

static __always_inline const struct throttle *watch_throttle(const struct task_struct *task,
                                                             uint64_t now)
{
    struct throttle *throttle = bpf_map_lookup_elem(&wt_throttles, &(uint32_t){0});
    if (!throttle || !sees_throttling())
        return NULL;
    uint64_t queue = (uint64_t)task->se.cfs_rq, clock_ns = THROTTLED_CLOCK(LOAD, task->se.cfs_rq);
    if (queue == throttle->cfs_rq && clock_ns > throttle->clock_ns) {
        throttle->ended_ns = now;
        throttle->length_ns = clock_ns - throttle->clock_ns;
    }
    throttle->cfs_rq = queue;
    throttle->clock_ns = clock_ns;
    return throttle;
}

/* A quota throttles each CPU's queue apart. The thread may have waited on the one that it left
 * or on the one that it runs from now, so take the longer. */
static __always_inline uint64_t throttled_part(const struct wt_thread *thread,
                                               const struct task_struct *task, uint64_t ready,
                                               uint64_t now)
{
    const struct throttle *here = watch_throttle(task, now);
    if (!here || !thread->cfs_rq || ready < NOTABLE_NS)
        return 0;
    if (here->cfs_rq == thread->cfs_rq)
        return min_u64(growth(thread->throttled_clock_ns, here->clock_ns), ready);
    const struct cfs_rq *left = (const struct cfs_rq *)thread->cfs_rq;
    uint64_t there = growth(thread->throttled_clock_ns, THROTTLED_CLOCK(BPF_CORE_READ, left));
    uint64_t since_wake = min_u64(here->length_ns, growth(now - ready, here->ended_ns));
    return min_u64(there > since_wake ? there : since_wake, ready);
}

#endif
