/* Reconciles a path with the kernel's sums, which are exact where the path is sampled or rationed.
 */
#include <math.h>

#include "analysis/account.h"
#include "analysis/path/walk.h"

#define LEAST_NS 1e3
#define IDLE_FROM_NS 5e8

void wt_fit_steps(GArray **steps, const struct wt_thread_history *thread, struct wt_usage *usage,
                  bool has_sums)
{
    double seen[WT_MAX_CAUSES] = {0}, estimated[WT_MAX_CAUSES] = {0};
    WT_EACH (const struct wt_step, step, *steps) {
        seen[step->origin] += step->sample_ns ? 0 : step->ns;
        estimated[step->origin] += step->sample_ns || !step->is_estimate ? 0 : step->ns;
    }
    for (uint32_t state = 0; !has_sums && state < WT_MAX_CAUSES; state++)
        usage->self_ns[state] = (uint64_t)seen[state];
    WT_EACH (struct wt_step, step, *steps) {
        double exact = (double)usage->self_ns[step->origin], missing = exact - seen[step->origin];
        if (step->sample_ns)
            continue;
        if (missing < 0)
            step->ns *= exact / seen[step->origin];
        else if (step->is_estimate)
            step->ns *= 1 + missing / estimated[step->origin];
    }
    for (uint32_t state = 0; state < WT_MAX_CAUSES; state++) {
        double missing = (double)usage->self_ns[state] - seen[state];
        if (missing >= LEAST_NS && estimated[state] == 0)
            WT_ADD(steps, struct wt_step) = (struct wt_step){
                .ns = missing,
                .culprit = {.cause = state, .task = thread->task, .counts_as = state},
                .tid = thread->tid,
                .origin = state};
    }
}

static bool waits_for_anything(const struct wt_step *step)
{
    return step->origin == WT_CAUSE_WAIT || (step->origin == WT_CAUSE_SLEEP && step->awaits_any);
}

/* The loop waits for whatever comes, and that comes from the outside world. */
static bool waits_for_input(const struct wt_step *step)
{
    const struct wt_ctx_culprit *culprit = &step->culprit;
    bool is_waiting = culprit->counts_as == WT_CAUSE_SLEEP || culprit->counts_as == WT_CAUSE_WAIT;
    if (!waits_for_anything(step) || !culprit->n_hops)
        return false;
    return step->is_outside ? is_waiting || culprit->counts_as == WT_CAUSE_ON_CPU
                            : is_waiting && culprit->ending != WT_ENDED_BY_TIMER;
}

void wt_mark_idle(GArray *steps)
{
    double ns = 0;
    WT_EACH (const struct wt_step, step, steps)
        ns += !step->sample_ns && waits_for_input(step) ? step->ns : 0;
    WT_EACH (struct wt_step, step, steps)
        if (ns >= IDLE_FROM_NS && waits_for_anything(step) &&
            (waits_for_input(step) || step->culprit.counts_as == WT_CAUSE_SLEEP))
            step->culprit.counts_as = WT_CAUSE_IDLE;
}

void wt_mark_polls_idle(GArray *steps)
{
    WT_EACH (struct wt_step, step, steps)
        if (step->awaits_any && step->origin == WT_CAUSE_SLEEP)
            step->culprit.counts_as = WT_CAUSE_IDLE;
}

void wt_sum_steps(const GArray *steps, struct wt_usage *usage)
{
    WT_EACH (const struct wt_step, step, steps) {
        const struct wt_ctx_culprit *culprit = &step->culprit;
        bool is_spin = step->origin == WT_CAUSE_ON_CPU && culprit->n_hops;
        uint64_t ns = step->sample_ns ? 0 : (uint64_t)llround(step->ns);
        usage->compiler_ns += step->in_compiler && !step->is_outside ? ns : 0;
        usage->outside_ns +=
            step->is_outside &&
                    (culprit->counts_as == WT_CAUSE_ON_CPU ||
                     (culprit->counts_as == WT_CAUSE_SLEEP && culprit->ending != WT_ENDED_BY_TIMER))
                ? ns
                : 0;
        if (step->sample_ns || !(is_spin || wt_waits_for_a_thread(step->origin)))
            continue;
        usage->held_ns[culprit->counts_as] += ns;
        usage->spin_ns += is_spin ? ns : 0;

        usage->timer_ns +=
            culprit->counts_as == WT_CAUSE_SLEEP && culprit->ending == WT_ENDED_BY_TIMER ? ns : 0;
    }
}
