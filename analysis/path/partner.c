#include "analysis/path/partner.h"

#define REMEMBERED_NS (30 * WT_SECOND)
#define RECENT_STRETCHES 16

/* How surely time in each state holds a spinner up. A thread that waits may just have no job. */
#define HELD_UP 1.0
#define ASLEEP 0.6
#define AT_WORK 0.5
#define WAITING 0.4

static bool works_with(const struct wt_thread_history *thread,
                       const struct wt_thread_history *spinner, uint64_t time_ns)
{
    if (thread->spun_ns && thread->spun_ns + REMEMBERED_NS > time_ns)
        return true;
    size_t end = MIN(wt_first_after(thread->stretches, time_ns) + 1, wt_count(thread->stretches));
    for (size_t at = end - MIN(end, RECENT_STRETCHES); at < end; at++)
        if (WT_AT(thread->stretches, struct wt_stretch, at).waker_tid == spinner->tid)
            return true;
    return false;
}

static double overlap(uint64_t from_ns, uint64_t to_ns, uint64_t start_ns, uint64_t end_ns)
{
    return MIN(to_ns, end_ns) > MAX(from_ns, start_ns)
               ? (double)(MIN(to_ns, end_ns) - MAX(from_ns, start_ns))
               : 0;
}

static bool was_at_work(const struct wt_thread_history *thread, uint64_t from_ns, uint64_t to_ns)
{
    size_t end = wt_first_after(thread->samples, to_ns + WT_SAMPLE_NS / 2);
    for (size_t at = wt_first_after(thread->samples, from_ns - MIN(from_ns, WT_SAMPLE_NS / 2));
         at < end; at++)
        if (!WT_AT(thread->samples, struct wt_sample, at).is_spin)
            return true;
    return false;
}

static double suspicion(const struct wt_thread_history *thread,
                        const struct wt_thread_history *spinner, uint64_t from_ns, uint64_t to_ns)
{
    double score = 0, running = (double)(to_ns - from_ns);
    for (size_t at = wt_first_after(thread->stretches, from_ns); at < wt_count(thread->stretches);
         at++) {
        const struct wt_stretch *stretch = &WT_AT(thread->stretches, struct wt_stretch, at);
        if (stretch->start_ns >= to_ns)
            break;
        double blocked = overlap(from_ns, to_ns, stretch->start_ns, stretch->ready_ns);
        double ready = overlap(from_ns, to_ns, stretch->ready_ns, stretch->end_ns);
        double weight = stretch->state == WT_CAUSE_SLEEP  ? ASLEEP
                        : stretch->state == WT_CAUSE_WAIT ? WAITING
                                                          : HELD_UP;
        score += ready * HELD_UP + (stretch->waker_tid == spinner->tid ? 0 : blocked * weight);
        running -= blocked + ready;
    }
    return score + (was_at_work(thread, from_ns, to_ns) ? running * AT_WORK : 0);
}

const struct wt_thread_history *wt_spin_partner(const GPtrArray *threads,
                                                const struct wt_thread_history *spinner,
                                                uint64_t from_ns, uint64_t to_ns)
{
    const struct wt_thread_history *partner = NULL;
    double most = 0;
    for (size_t i = 0; i < threads->len; i++) {
        const struct wt_thread_history *thread = threads->pdata[i];
        if (thread == spinner || (threads->len > 2 && !works_with(thread, spinner, to_ns)))
            continue;
        double score = suspicion(thread, spinner, from_ns, to_ns);
        if (score > most) {
            most = score;
            partner = thread;
        }
    }
    return partner;
}
