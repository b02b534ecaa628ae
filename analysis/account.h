/* Divides one span's wall time among causes. */
#ifndef WT_ANALYSIS_ACCOUNT_H
#define WT_ANALYSIS_ACCOUNT_H

#include "format/ctx.h"

/* The causes add up to the span's wall time. */
struct wt_account {
    double ms[WT_MAX_CAUSES];
};

/* `pace_ms` is how long a frame should take, and is not used for other spans: sleep that does not
 * make a frame longer than that is pacing. A span without WT_SPAN_HAS_USAGE gets its declared
 * time, and the rest is unexplained. Any values are safe. */
struct wt_account wt_account_span(const struct wt_ctx_span *span, double pace_ms);

void wt_account_add(struct wt_account *sum, const struct wt_account *more);

/* Over all causes, and over those that are a problem in themselves. */
double wt_account_ms(const struct wt_account *account);
double wt_problem_ms(const struct wt_account *account);

uint32_t wt_largest_cause(const struct wt_account *account);
uint32_t wt_largest_problem(const struct wt_account *account);

/* Fills `order` with the causes that took any time, largest first, and returns how many. */
uint32_t wt_rank_causes(const struct wt_account *account, uint32_t order[static WT_MAX_CAUSES]);

/* Whether a critical path goes on from a thread in this state to the one that woke it. */
static inline bool wt_waits_for_a_thread(uint32_t state)
{
    return state == WT_CAUSE_WAIT || state == WT_CAUSE_SLEEP || state == WT_CAUSE_LOCK ||
           state == WT_CAUSE_KERNEL_LOCK;
}

/* Whether only a frame's events can give time this cause. A path knows that time by another. */
static inline bool wt_is_declared_cause(uint32_t cause)
{
    return cause == WT_CAUSE_SHADER_COMPILE || cause == WT_CAUSE_COMPILE_QUEUE ||
           cause == WT_CAUSE_PIPELINE_CREATION || cause == WT_CAUSE_GPU_WAIT;
}

const char *wt_span_name(uint32_t kind);

/* Whether frames of that length keep a rate that displays and films have. */
bool wt_is_a_common_rate(double ms);

#endif
