#include "loader/drain/gaps.h"

static void put(const struct wt_drain *drain, uint32_t process, const struct wt_ctx_gap *gap)
{
    bool is_for_all = !wt_watches_many(drain->options);
    struct wt_entry entry = wt_process_entry(WT_CTX_GAP, is_for_all ? WT_ANY_PROCESS : process,
                                             gap->end_ns, gap, sizeof *gap);
    if (is_for_all || process != WT_NOT_A_TARGET)
        wt_sinks_put(drain->sinks, &entry);
}

void wt_note_gap(struct wt_drain *drain, uint32_t process, pid_t pid, uint64_t from_ns,
                 uint64_t until_ns)
{
    uint64_t offset_ns = drain->targets->offset_ns;
    struct wt_ctx_gap gap = {from_ns + offset_ns, until_ns + offset_ns, (uint32_t)pid, false};
    if (process == WT_NOT_A_TARGET) {
        put(drain, process, &gap);
        return;
    }
    wt_put_gaps(drain, process, false);
    drain->gaps[process] = gap;
}

static bool has_open_loop(const struct wt_drain *drain)
{
    volatile const struct wt_loop *loops = drain->programs->capture->loops;
    for (size_t i = 0; i < WT_MAX_LOOPS && loops[i].trace_kind; i++)
        if (loops[i].state != WTRACE_LOOP_CLOSED)
            return true;
    return false;
}

/* A child that has only forked may have gone on with a loop of its parent's. */
void wt_cancel_gap(struct wt_drain *drain, uint32_t process)
{
    if (process != WT_NOT_A_TARGET &&
        !(drain->targets->all[process]->is_a_copy && has_open_loop(drain)))
        drain->gaps[process].end_ns = 0;
}

void wt_put_gaps(struct wt_drain *drain, uint32_t process, bool has_loop)
{
    bool is_all = process == WT_ANY_PROCESS;
    for (uint32_t i = is_all ? 0 : process; i < (is_all ? WT_MAX_PROCESSES : process + 1); i++) {
        drain->gaps[i].has_loop = has_loop;
        if (drain->gaps[i].end_ns)
            put(drain, i, &drain->gaps[i]);
        drain->gaps[i].end_ns = 0;
    }
}
