#include "analysis/why/stretches.h"

#include "analysis/why/hot.h"

#define LISTED 4
#define MAX_PENDING 65536

struct sightings {
    struct wt_top loop, others; /* struct wt_slow_stretch */
    struct wt_map samples;      /* struct wt_place */
};

struct pass {
    const struct wt_evidence *evidence;
    const GArray *slows;
    struct sightings *seen; /* for each of `slows` */
    GArray *pending;        /* struct wt_ctx_off_cpu: blocked since the last span ended */
    struct wt_map waits;    /* struct wt_place */
};

static const struct wt_ctx_span *span_of(const struct pass *pass, size_t i)
{
    return &WT_AT(pass->slows, struct wt_slow, i).of->span;
}

static double ms_inside(const struct wt_ctx_off_cpu *stretch, const struct wt_ctx_span *span)
{
    uint64_t from = MAX(stretch->start_ns, span->start_ns), to = MIN(stretch->end_ns, span->end_ns);
    return to > from ? wt_to_ms(to - from) : 0;
}

static void add_place(const struct pass *pass, struct wt_map *places, uint32_t kind, uint32_t stack,
                      struct wt_place more)
{
    struct wt_place *place = WT_GET(places, struct wt_place, (uint64_t)kind << 32 | stack);
    *place =
        (struct wt_place){place->ms + more.ms, more.state, more.tid,
                          wt_find_stack(&pass->evidence->definitions, stack), place->count + 1};
}

static void add_stretch(struct pass *pass, const struct wt_ctx_off_cpu *stretch)
{
    /* A worker that waits for a job or sleeps holds nobody up, unless a path says so. */
    bool is_idle = stretch->state == WT_CAUSE_WAIT || stretch->state == WT_CAUSE_SLEEP;
    for (size_t i = 0; i < wt_count(pass->slows); i++) {
        const struct wt_ctx_span *span = span_of(pass, i);
        double ms = ms_inside(stretch, span);
        bool on_loop = stretch->tid == span->tid;
        if (ms > 0 && span->tid && (on_loop || !is_idle))
            WT_TOP_ADD(on_loop ? &pass->seen[i].loop : &pass->seen[i].others, LISTED,
                       (&(struct wt_slow_stretch){{ms, stretch->start_ns}, *stretch, on_loop}));
    }
    bool is_ready =
        stretch->state == WT_CAUSE_RUN_QUEUE || stretch->state == WT_CAUSE_CPU_THROTTLED;
    if (stretch->stack && !is_ready && wt_count(pass->pending) < MAX_PENDING)
        WT_ADD(&pass->pending, struct wt_ctx_off_cpu) = *stretch;
}

static void add_sample(struct pass *pass, const struct wt_ctx_sample *sample)
{
    for (size_t i = 0; i < wt_count(pass->slows); i++) {
        const struct wt_ctx_span *span = span_of(pass, i);
        if (span->tid && sample->time_ns >= span->start_ns && sample->time_ns < span->end_ns)
            add_place(pass, &pass->seen[i].samples, sample->tid, sample->stack,
                      (struct wt_place){.ms = wt_to_ms(sample->period_ns), .tid = sample->tid});
    }
}

static void end_span(struct pass *pass, const struct wt_ctx_span *span)
{
    bool counts = span->kind != WT_SPAN_PROMPT &&
                  wt_range_overlaps(pass->evidence->range, span->start_ns, span->end_ns);
    WT_EACH (const struct wt_ctx_off_cpu, stretch, pass->pending) {
        struct wt_place place = {
            .ms = ms_inside(stretch, span), .state = stretch->state, .tid = stretch->tid};
        if (counts && stretch->tid == span->tid && place.ms > 0)
            add_place(pass, &pass->waits, stretch->state, stretch->stack, place);
    }
    wt_array_truncate(pass->pending, 0);
}

static void visit(const struct wt_ctx_record *record, void *pass)
{
    if (record->kind == WT_CTX_OFF_CPU)
        add_stretch(pass, &record->off_cpu);
    else if (record->kind == WT_CTX_SAMPLE)
        add_sample(pass, &record->sample);
    else
        end_span(pass, &record->span);
}

/* Frees the map. */
static GArray *as_array(struct wt_map *places)
{
    GArray *array = NULL;
    WT_EACH_VALUE (const struct wt_place, place, places)
        WT_ADD(&array, struct wt_place) = *place;
    wt_map_free(places);
    return array;
}

static void append_longest(GArray **stretches, struct wt_top *top, size_t keep)
{
    wt_top_settle(top, keep);
    WT_EACH (const struct wt_slow_stretch, stretch, top->items)
        WT_ADD(stretches, struct wt_slow_stretch) = *stretch;
    wt_array_free(&top->items);
}

GArray *wt_find_stretches(GArray *slows, const struct wt_run *run)
{
    struct pass pass = {.evidence = &run->evidence,
                        .slows = slows,
                        .seen = g_new0(struct sightings, wt_count(slows) + 1)};
    wt_run_replay(run, WT_CTX_BIT(OFF_CPU) | WT_CTX_BIT(SAMPLE) | WT_CTX_BIT(SPAN), visit, &pass);
    struct sightings *seen = pass.seen;
    WT_EACH (struct wt_slow, slow, slows) {
        append_longest(&slow->off_cpu, &seen->loop, LISTED);
        append_longest(&slow->off_cpu, &seen->others, LISTED / 2);
        slow->samples = as_array(&seen++->samples);
        slow->hot = wt_hot_spot(slow->samples);
        wt_keep_largest(slow->samples, LISTED);
    }
    wt_array_free(&pass.pending);
    g_free(pass.seen);
    GArray *waits = as_array(&pass.waits);
    wt_keep_largest(waits, LISTED);
    return waits;
}
