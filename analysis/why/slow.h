/* What there is to say of each slow window or frame. */
#ifndef WT_ANALYSIS_WHY_SLOW_H
#define WT_ANALYSIS_WHY_SLOW_H

#include "analysis/why/breakdown.h"
#include "analysis/why/culprits.h"

/* Time with one stack, in one state or on one thread. */
struct wt_place {
    double ms;
    uint32_t state, tid;
    struct wt_stack stack;
    uint64_t count;
};

struct wt_slow_stretch {
    struct wt_rank rank; /* its ms inside the span */
    struct wt_ctx_off_cpu is;
    bool on_loop;
};

struct wt_slow {
    const struct wt_slow_span *of;
    uint32_t cause;      /* that grew the most */
    GArray *blames;      /* struct wt_blame */
    GArray *off_cpu;     /* struct wt_slow_stretch: the longest of its thread, and then of others */
    GArray *samples;     /* struct wt_place: the largest */
    struct wt_place hot; /* the busiest thread's innermost function that has half of its time */
    struct wt_stack stack; /* the one that stands for the span */

    int phase; /* of a window: the one that grew the most, or -1 */
    double phase_ms;

    const struct wt_ctx_compile *queued,
        *ahead;                           /* of a frame: a job that queued, and behind what */
    struct wt_late_wait after_transition; /* 0 us unless the stall followed a transition */
};

/* Returns a struct wt_slow for each slow span of the breakdown. Puts in *waits the struct wt_place
 * where the loop's thread blocked longest, over all spans. */
GArray *wt_explain_slow(const struct wt_run *run, const struct wt_breakdown *breakdown,
                        const struct wt_culprit_table *usual, GArray **waits);
void wt_slow_free(GArray **slows);

/* Whether the rival of a stretch had a part in it that is worth naming. */
static inline bool wt_stretch_has_rival(const struct wt_slow_stretch *stretch)
{
    return stretch->is.rival_pid && wt_to_ms(stretch->is.run_queue_ns) >= stretch->rank.size / 5;
}

#endif
