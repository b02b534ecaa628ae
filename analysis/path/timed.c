#include "analysis/path/timed.h"

#include <math.h>

#include "analysis/run.h"

struct measured {
    double us;
    struct wt_timed_step step;
};

static uint32_t whole_us(double ns)
{
    return (uint32_t)fmin(round(ns / 1e3), UINT32_MAX);
}

void wt_add_timed_step(GArray **timed, uint32_t culprit, double from_ns, double to_ns)
{
    size_t count = wt_count(*timed);
    struct measured *last = count ? &WT_AT(*timed, struct measured, count - 1) : NULL;
    if (whole_us(to_ns) <= whole_us(from_ns))
        return;
    if (!last || last->step.culprit != culprit) {
        last = &WT_ADD(timed, struct measured);
        last->step = (struct wt_timed_step){culprit, whole_us(from_ns), 0};
    }
    last->us = last->step.us = whole_us(to_ns) - last->step.start_us;
}

static int by_start(const void *a, const void *b)
{
    return WT_ORDER(((const struct measured *)a)->step.start_us,
                    ((const struct measured *)b)->step.start_us);
}

void wt_keep_longest_steps(struct wt_ctx_steps *record, GArray **timed)
{
    wt_keep_largest(*timed, WT_MAX_STEPS);
    wt_array_sort(*timed, by_start);
    WT_EACH (const struct measured, each, *timed)
        record->steps[record->count++] = each->step;
    wt_array_free(timed);
}

struct pairing {
    struct wt_range range;
    struct wt_ctx_steps steps; /* the latest */
    wt_path_visitor *visit;
    void *visitor;
};

static void pair(const struct wt_ctx_record *record, void *visitor)
{
    struct pairing *pairing = visitor;
    const struct wt_ctx_span *span = &record->span;
    if (record->kind == WT_CTX_STEPS) {
        pairing->steps = record->steps;
    } else if (pairing->steps.count && pairing->steps.start_ns == span->start_ns) {
        if (wt_range_overlaps(pairing->range, span->start_ns, span->end_ns))
            pairing->visit(span, &pairing->steps, pairing->visitor);
        pairing->steps.count = 0;
    }
}

void wt_visit_timed_paths(const struct wt_run *run, wt_path_visitor *visit, void *visitor)
{
    struct pairing pairing = {.range = run->evidence.range, .visit = visit, .visitor = visitor};
    wt_run_replay(run, WT_CTX_BIT(STEPS) | WT_CTX_BIT(SPAN), pair, &pairing);
}

uint32_t wt_main_stack(const struct wt_ctx_span *span, uint32_t culprit)
{
    struct wt_path_part main = {0};
    for (const struct wt_path_part *part = span->parts; part < span->parts + span->n_parts; part++)
        if (part->culprit == culprit && part->stack && part->us >= main.us)
            main = *part;
    return main.stack;
}

static struct wt_piece piece_of(const struct wt_timed_step *step, const struct wt_culprit *culprit,
                                uint32_t depth)
{
    bool is_end = depth == culprit->n_hops;
    return (struct wt_piece){.start_us = step->start_us,
                             .end_us = (uint64_t)step->start_us + step->us,
                             .is = wt_waiter_at(culprit, depth),
                             .waits_for = is_end ? NULL : wt_waiter_at(culprit, depth + 1).task,
                             .culprit = is_end ? step->culprit : 0};
}

static bool goes_on(const struct wt_piece *before, const struct wt_piece *next)
{
    return before->is.task == next->is.task && before->is.state == next->is.state &&
           before->is.object == next->is.object && before->waits_for == next->waits_for &&
           before->culprit == next->culprit;
}

/* A thread that was blocked, and now does something else, was woken by the one that it waited for.
 * A spin ends without a wake-up. */
static bool was_woken(const struct wt_piece *before, const struct wt_piece *next)
{
    return before->waits_for && before->is.state != WT_CAUSE_ON_CPU &&
           before->is.task == next->is.task;
}

GArray *wt_pieces_of(const struct wt_ctx_steps *steps, const struct wt_definitions *definitions)
{
    GArray *pieces = NULL;
    size_t open[WT_MAX_HOPS + 1] = {0}; /* the last step's piece at each depth */
    uint32_t n_open = 0;
    for (const struct wt_timed_step *step = steps->steps; step < steps->steps + steps->count;
         step++) {
        const struct wt_culprit *culprit = wt_find_culprit(definitions, step->culprit);
        for (uint32_t depth = 0; culprit && depth <= culprit->n_hops; depth++) {
            struct wt_piece next = piece_of(step, culprit, depth);
            struct wt_piece *before =
                depth < n_open ? &WT_AT(pieces, struct wt_piece, open[depth]) : NULL;
            if (before && goes_on(before, &next)) {
                before->end_us = MAX(before->end_us, next.end_us);
                continue;
            }
            next.woken_by = before && was_woken(before, &next) ? open[depth + 1] + 1 : 0;
            open[depth] = wt_count(pieces);
            WT_ADD(&pieces, struct wt_piece) = next;
            n_open = depth;
        }
        n_open = culprit ? culprit->n_hops + 1 : n_open;
    }
    return pieces;
}
