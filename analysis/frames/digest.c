#include "analysis/frames/digest.h"

#include <string.h>

struct timed {
    struct wt_interval interval;
    int builds_pipeline;
};

static int by_start(const void *a, const void *b)
{
    return WT_ORDER(((const struct timed *)a)->interval.start_us,
                    ((const struct timed *)b)->interval.start_us);
}

static uint64_t union_us(const GArray *sorted, int pipelines_only)
{
    uint64_t covered = 0, until = 0;
    WT_EACH (const struct timed, timed, sorted) {
        struct wt_interval part = timed->interval;
        if (part.end_us <= until || (pipelines_only && !timed->builds_pipeline))
            continue;
        covered += part.end_us - (part.start_us > until ? part.start_us : until);
        until = part.end_us;
    }
    return covered;
}

static void keep_item(struct wt_event *items, const struct wt_event *event, uint64_t us)
{
    size_t at = WT_FRAME_ITEMS;
    while (at && us > wt_event_us(&items[at - 1]))
        at--;
    if (at == WT_FRAME_ITEMS)
        return;
    memmove(items + at + 1, items + at, (WT_FRAME_ITEMS - at - 1) * sizeof *items);
    items[at] = *event;
}

static void declare(struct wt_digest *digest, const struct wt_event *event)
{
    if (event->type == WTRACE_FINISH)
        digest->declared_us[WTRACE_DECLARED_GPU] += wt_sane_us(event->b);
    if (event->type != WTRACE_REQUIRED_COMPILE)
        return;
    uint64_t queued = wt_elapsed_us(event->a, event->b);
    digest->declared_us[WTRACE_DECLARED_QUEUE] += queued;
    digest->declared_us[WTRACE_DECLARED_COMPILE] += wt_elapsed_us(event->b, event->c);
    if (queued > wt_elapsed_us(digest->queued.submitted_us, digest->queued.start_us))
        wt_job_of_event(&digest->queued, event);
}

static void follow_transitions(struct wt_digest *digest, const struct wt_event *event, uint64_t us)
{
    uint64_t gap = wt_elapsed_us(digest->last_event_us, event->time_us);
    uint64_t wait =
        event->type == WTRACE_FINISH ? (gap > us ? gap : us) : wt_elapsed_us(us + 1, gap + 1);
    if (digest->last_transition.type && wait > digest->after_transition.us)
        digest->after_transition = (struct wt_late_wait){wait, digest->last_transition};
    /* A pipeline made in this frame is a likelier suspect than a later switch to another. */
    const struct wt_event *last = &digest->last_transition;
    int keeps_last =
        last->type == WTRACE_PIPELINE_CREATION && last->pipeline_hash != event->pipeline_hash;
    if (event->type == WTRACE_PIPELINE_CREATION ||
        (event->type == WTRACE_ROUTE_TRANSITION && !keeps_last))
        digest->last_transition = *event;
    digest->last_event_us = event->time_us;
}

void wt_digest_frame(struct wt_digest *digest, const struct wt_frame *frame)
{
    *digest =
        (struct wt_digest){.rank.size = (double)frame->row.duration_us / 1e3, .row = frame->row};
    GArray *timed = NULL;
    WT_EACH (const struct wt_event, event, frame->events) {
        struct wt_interval interval = wt_event_interval(event);
        follow_transitions(digest, event, wt_interval_us(interval));
        if (!wt_interval_us(interval))
            continue;
        WT_ADD(&timed, struct timed) =
            (struct timed){interval, wt_event_builds_pipeline(event->type)};
        declare(digest, event);
        if (event->type != WTRACE_COMPLETION_ADOPTION) /* it lies inside its batch */
            keep_item(digest->items, event, wt_interval_us(interval));
    }
    wt_array_sort(timed, by_start);
    digest->covered_us = union_us(timed, 0);
    digest->declared_us[WTRACE_DECLARED_PIPELINE] = union_us(timed, 1);
    wt_array_free(&timed);
}
