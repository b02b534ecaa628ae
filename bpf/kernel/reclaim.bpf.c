/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * The time that a thread spends making room in memory before it can have any.
 */
#include "bpf/kernel/thread.h"

static __noinline int enter(uint32_t state)
{
    struct wt_capture *capture = the_capture();
    struct wt_thread *thread = current_thread(capture);
    if (!capture || !thread)
        return 0;
    settle(capture, thread, bpf_get_current_task_btf(), target_now(capture));
    thread->in_memory = state;
    return 0;
}

#define HOOK(tracepoint, state)                                  \
    SEC("raw_tp/" #tracepoint) int on_##tracepoint(void *unused) \
    {                                                            \
        (void)unused;                                            \
        return enter(state);                                     \
    }

/* Each end is attached before its beginning. */
HOOK(mm_vmscan_direct_reclaim_end, 0)
HOOK(mm_vmscan_direct_reclaim_begin, WT_CAUSE_RECLAIM)
HOOK(mm_vmscan_memcg_reclaim_end, 0)
HOOK(mm_vmscan_memcg_reclaim_begin, WT_CAUSE_RECLAIM)
HOOK(mm_compaction_end, 0)
HOOK(mm_compaction_begin, WT_CAUSE_COMPACTION)
