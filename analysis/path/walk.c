#include "analysis/path/walk.h"

#include <string.h>

#include "analysis/account.h"
#include "analysis/path/partner.h"

#define BRIEF_NS (200 * WT_US)

struct walk {
    const struct wt_history *history;
    uint32_t tgid;
    uint64_t start_ns;
    GArray *steps;
    GPtrArray *own_threads; /* listed at the first spin */
    /* The threads that wait for the present one. */
    struct wt_ctx_culprit chain;
    uint32_t tids[WT_MAX_HOPS + 1];
    uint32_t origin;
    bool is_brief, awaits_any;
};

struct interval {
    uint64_t from_ns, to_ns;
};

static void walk_thread(struct walk *walk, const struct wt_thread_history *thread,
                        struct interval within);

static struct interval clip(struct interval within, uint64_t from_ns, uint64_t to_ns)
{
    from_ns = MAX(from_ns, within.from_ns);
    return (struct interval){from_ns, MAX(MIN(to_ns, within.to_ns), from_ns)};
}

static double length_of(struct interval interval)
{
    return (double)(interval.to_ns - interval.from_ns);
}

/* Time under a lock is the lock's, unless its holder was kept off the CPU. */
static uint32_t counts_as(const struct wt_ctx_culprit *culprit)
{
    uint32_t cause = culprit->cause;
    if (cause == WT_CAUSE_RUN_QUEUE || cause == WT_CAUSE_CPU_THROTTLED || cause == WT_CAUSE_STEAL ||
        cause == WT_CAUSE_STOPPED)
        return cause;
    for (uint32_t i = culprit->n_hops; i--;)
        if (culprit->hops[i].state == WT_CAUSE_LOCK ||
            culprit->hops[i].state == WT_CAUSE_KERNEL_LOCK)
            return culprit->hops[i].state;
    return cause;
}

/* `step` has its own length, cause, object, ending and stack. */
static void add_step(struct walk *walk, const struct wt_thread_history *thread, struct wt_step step)
{
    if (step.ns <= 0)
        return;
    struct wt_ctx_culprit *culprit = &step.culprit;
    culprit->task = thread->task;
    culprit->n_hops = walk->chain.n_hops;
    memcpy(culprit->hops, walk->chain.hops, culprit->n_hops * sizeof *culprit->hops);
    step.origin = culprit->n_hops ? walk->origin : culprit->cause;
    if (culprit->cause == WT_CAUSE_WAIT &&
        (culprit->ending == WT_ENDED_BY_TIMER || culprit->ending == WT_ENDED_BY_DEVICE))
        culprit->cause = WT_CAUSE_SLEEP;
    culprit->counts_as = counts_as(culprit);
    step.tid = thread->tid;
    step.awaits_any = walk->awaits_any;
    step.is_estimate |= walk->is_brief;
    step.is_outside = thread->tgid != walk->tgid;
    WT_ADD(&walk->steps, struct wt_step) = step;
}

static bool may_hop_to(const struct walk *walk, const struct wt_thread_history *next)
{
    for (uint32_t i = 0; next && i <= walk->chain.n_hops; i++)
        if (walk->tids[i] == next->tid)
            return false;
    return next && walk->chain.n_hops < WT_MAX_HOPS;
}

static void hop(struct walk *walk, struct wt_hop waiter, const struct wt_thread_history *next,
                uint64_t watched_ns, struct interval within)
{
    g_assert(next);
    if (!walk->chain.n_hops)
        walk->origin = waiter.state;
    walk->chain.hops[walk->chain.n_hops++] = waiter;
    walk->tids[walk->chain.n_hops] = next->tid;
    add_step(walk, next,
             (struct wt_step){.ns = length_of(clip(within, 0, watched_ns)),
                              .culprit = {.cause = waiter.state, .ending = WT_ENDED_UNSEEN}});
    walk_thread(walk, next, clip(within, watched_ns, UINT64_MAX));
    walk->chain.n_hops--;
}

static const struct wt_thread_history *partner_of(struct walk *walk,
                                                  const struct wt_thread_history *thread,
                                                  const struct wt_sample *sample,
                                                  struct interval slot)
{
    const struct wt_thread_history *owner = wt_history_find(walk->history, sample->spins_for);
    if (may_hop_to(walk, owner) && owner->tgid == thread->tgid)
        return owner;
    if (thread->tgid != walk->tgid)
        return NULL;
    if (!walk->own_threads)
        walk->own_threads = wt_history_of_process(walk->history, walk->tgid, walk->start_ns);
    const struct wt_thread_history *partner =
        wt_spin_partner(walk->own_threads, thread, slot.from_ns, slot.to_ns);
    return may_hop_to(walk, partner) ? partner : NULL;
}

/* The part of `within` around a moment in which a thread stayed blocked, ready or running. */
static struct interval unchanged_around(const struct wt_thread_history *thread, uint64_t time_ns,
                                        struct interval within)
{
    size_t at = wt_first_after(thread->stretches, time_ns);
    if (!thread->stretches)
        return within;
    uint64_t from_ns = at ? WT_AT(thread->stretches, struct wt_stretch, at - 1).end_ns : 0;
    if (at >= wt_count(thread->stretches))
        return clip(within, from_ns, UINT64_MAX);
    const struct wt_stretch *next = &WT_AT(thread->stretches, struct wt_stretch, at);
    if (time_ns < next->start_ns)
        return clip(within, from_ns, next->start_ns);
    return time_ns < next->ready_ns ? clip(within, next->start_ns, next->ready_ns)
                                    : clip(within, next->ready_ns, next->end_ns);
}

/* We know of the spin only at the sample's moment, so what the partner did then gets its slot. */
static void hop_from_spin(struct walk *walk, const struct wt_thread_history *thread,
                          const struct wt_thread_history *partner, uint64_t time_ns,
                          struct interval slot)
{
    struct interval around = unchanged_around(partner, time_ns, slot);
    size_t first = wt_count(walk->steps);
    around = length_of(around) > 0 ? around : slot;
    hop(walk, (struct wt_hop){thread->task, WT_CAUSE_ON_CPU, 0}, partner, 0, around);
    for (size_t i = first; i < wt_count(walk->steps); i++)
        WT_AT(walk->steps, struct wt_step, i).ns *= length_of(slot) / length_of(around);
}

/* Each sample stands for the time that is nearer to it than to another. */
static void walk_on_cpu(struct walk *walk, const struct wt_thread_history *thread,
                        struct interval within)
{
    size_t at = wt_first_after(thread->samples, within.from_ns),
           end = wt_first_after(thread->samples, within.to_ns);
    if (at >= end)
        add_step(walk, thread, (struct wt_step){.ns = length_of(within)});
    for (uint64_t from_ns = within.from_ns; at < end; at++) {
        const struct wt_sample *sample = &WT_AT(thread->samples, struct wt_sample, at);
        struct interval slot =
            clip(within, from_ns,
                 at + 1 < end ? sample->time_ns / 2 + sample[1].time_ns / 2 : within.to_ns);
        from_ns = slot.to_ns;
        const struct wt_thread_history *partner = sample->is_spin && !sample->in_gpu_driver
                                                      ? partner_of(walk, thread, sample, slot)
                                                      : NULL;
        if (partner) {
            hop_from_spin(walk, thread, partner, sample->time_ns, slot);
            continue;
        }
        struct wt_step step = {.ns = length_of(slot),
                               .culprit.cause = sample->state,
                               .is_estimate = true,
                               .in_compiler = sample->in_compiler};
        add_step(walk, thread, step);
        step.ns = WT_SAMPLE_NS;
        step.sample_ns = sample->time_ns;
        step.stack = sample->stack;
        step.in_gpu_driver = sample->in_gpu_driver;
        add_step(walk, thread, step);
    }
}

static void walk_blocked(struct walk *walk, const struct wt_thread_history *thread,
                         const struct wt_stretch *stretch, struct interval within)
{
    const struct wt_thread_history *waker = wt_waits_for_a_thread(stretch->state)
                                                ? wt_history_find(walk->history, stretch->waker_tid)
                                                : NULL;
    if (may_hop_to(walk, waker)) {
        hop(walk, (struct wt_hop){thread->task, stretch->state, stretch->object}, waker,
            stretch->waker_watched_ns, within);
        return;
    }
    add_step(walk, thread,
             (struct wt_step){.ns = length_of(within),
                              .stack = stretch->stack,
                              .culprit = {.cause = stretch->state,
                                          .object = stretch->object,
                                          .by = stretch->by,
                                          .ending = stretch->ending}});
}

static void walk_stretch(struct walk *walk, const struct wt_thread_history *thread,
                         const struct wt_stretch *stretch, struct interval within)
{
    bool was_brief = walk->is_brief;
    walk->is_brief |= !walk->chain.n_hops && stretch->end_ns - stretch->start_ns < BRIEF_NS;
    struct interval blocked = clip(within, stretch->start_ns, stretch->ready_ns);
    bool awaited_any = walk->awaits_any;
    walk->awaits_any |= !walk->chain.n_hops && stretch->awaits_any;
    if (length_of(blocked) > 0)
        walk_blocked(walk, thread, stretch, blocked);
    walk->awaits_any = awaited_any;
    uint64_t queued_ns = MIN(stretch->ready_ns + stretch->throttled_ns, stretch->end_ns);
    add_step(walk, thread,
             (struct wt_step){.ns = length_of(clip(within, stretch->ready_ns, queued_ns)),
                              .culprit.cause = WT_CAUSE_CPU_THROTTLED});
    double queued = length_of(clip(within, queued_ns, stretch->end_ns));
    if (!stretch->rivals[0].task)
        add_step(walk, thread, (struct wt_step){.ns = queued, .culprit.cause = WT_CAUSE_RUN_QUEUE});
    for (const struct wt_rival_share *rival = stretch->rivals;
         rival < stretch->rivals + WT_RIVALS && rival->task; rival++)
        add_step(walk, thread,
                 (struct wt_step){.ns = queued * rival->share,
                                  .culprit = {.cause = WT_CAUSE_RUN_QUEUE, .by = rival->task}});
    walk->is_brief = was_brief;
}

static void walk_thread(struct walk *walk, const struct wt_thread_history *thread,
                        struct interval within)
{
    uint64_t running_ns = within.from_ns;
    for (size_t at = wt_first_after(thread->stretches, within.from_ns);
         at < wt_count(thread->stretches); at++) {
        const struct wt_stretch *stretch = &WT_AT(thread->stretches, struct wt_stretch, at);
        if (stretch->start_ns >= within.to_ns)
            break;
        walk_on_cpu(walk, thread, clip(within, running_ns, stretch->start_ns));
        walk_stretch(walk, thread, stretch, within);
        running_ns = stretch->end_ns;
    }
    walk_on_cpu(walk, thread, clip(within, running_ns, within.to_ns));
}

GArray *wt_walk(const struct wt_history *history, const struct wt_thread_history *thread,
                uint64_t start_ns, uint64_t end_ns)
{
    struct walk walk = {
        .history = history, .tgid = thread->tgid, .start_ns = start_ns, .tids = {thread->tid}};
    walk_thread(&walk, thread, (struct interval){start_ns, MAX(start_ns, end_ns)});
    if (walk.own_threads)
        g_ptr_array_unref(walk.own_threads);
    return walk.steps;
}
