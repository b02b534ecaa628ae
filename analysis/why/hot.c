#include "analysis/why/hot.h"

static struct wt_place busiest_thread(const GArray *samples)
{
    struct wt_map threads = {0};
    struct wt_place busiest = {0};
    WT_EACH (const struct wt_place, sample, samples) {
        double ms = *WT_GET(&threads, double, sample->tid) += sample->ms;
        if (ms > busiest.ms)
            busiest = (struct wt_place){.ms = ms, .tid = sample->tid};
    }
    wt_map_free(&threads);
    return busiest;
}

struct wt_place wt_hot_spot(const GArray *samples)
{
    struct wt_place thread = busiest_thread(samples), hot = {0}, largest = {0};
    struct wt_stack_set set = {0};
    WT_EACH (const struct wt_place, sample, samples) {
        if (sample->tid != thread.tid)
            continue;
        wt_stack_set_add(&set, sample->stack, sample->ms);
        largest = sample->ms > largest.ms ? *sample : largest;
    }
    /* A caller has at least the time of what it calls, so the least is the innermost. */
    WT_EACH (const struct wt_stack_time, time, set.stacks) {
        for (uint32_t i = 0; i < time->stack.depth; i++) {
            double ms = wt_time_in(&set, time->stack.frames[i]);
            if (ms >= thread.ms / 2 && (!hot.stack.depth || ms < hot.ms))
                hot = (struct wt_place){
                    .ms = ms, .tid = thread.tid, .stack = wt_stack_from(time->stack, i)};
        }
    }
    wt_stack_set_free(&set);
    return hot.stack.depth ? hot : largest;
}
