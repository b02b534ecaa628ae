#include "reader/why/stacks.h"

#include <stdlib.h>

#include "reader/output/stack.h"
#include "reader/why/hot.h"

#define LISTED 4
#define MAX_PENDING 65536

struct stretch {
    struct wt_rank rank; /* its ms inside the span */
    struct wt_ctx_off_cpu is;
};

/* Time with one stack in one state, or on one thread. */
struct place {
    struct wt_rank rank;
    uint32_t stack, state, tid;
    uint64_t count;
};

struct sightings {
    struct wt_top loop, others; /* struct stretch */
    struct wt_map samples;      /* struct place */
};

struct pass {
    const struct wt_slow *slow;
    size_t slow_count;
    struct sightings *seen; /* for each of `slow` */
    struct wt_vec pending;  /* struct wt_ctx_off_cpu: blocked since the last span ended */
    struct wt_map waits;    /* struct place */
};

static double ms_inside(const struct wt_ctx_off_cpu *stretch, const struct wt_ctx_span *span)
{
    uint64_t from = stretch->start_ns > span->start_ns ? stretch->start_ns : span->start_ns;
    uint64_t to = stretch->end_ns < span->end_ns ? stretch->end_ns : span->end_ns;
    return to > from ? (double)(to - from) / 1e6 : 0;
}

static void add_place(struct wt_map *places, struct place more, uint32_t part)
{
    more.rank.order = (uint64_t)part << 32 | more.stack;
    struct place *place = WT_GET(places, struct place, more.rank.order);
    more.rank.size += place->rank.size;
    more.count = place->count + 1;
    *place = more;
}

static void add_stretch(struct pass *pass, const struct wt_ctx_off_cpu *stretch)
{
    /* A worker that waits for a job or sleeps holds nobody up. */
    int is_idle = stretch->state == WT_STATE_WAIT || stretch->state == WT_STATE_SLEEP;
    for (size_t i = 0; i < pass->slow_count; i++) {
        const struct wt_ctx_span *span = &pass->slow[i].span;
        double ms = ms_inside(stretch, span);
        int on_loop = stretch->tid == span->tid;
        if (ms > 0 && span->tid && (on_loop || !is_idle))
            WT_OFFER(on_loop ? &pass->seen[i].loop : &pass->seen[i].others, LISTED,
                     (&(struct stretch){{ms, stretch->start_ns}, *stretch}));
    }
    int is_ready = stretch->state == WT_STATE_RUN_QUEUE || stretch->state == WT_STATE_THROTTLED;
    if (stretch->stack && !is_ready && pass->pending.count < MAX_PENDING)
        WT_ADD(&pass->pending, struct wt_ctx_off_cpu) = *stretch;
}

static void add_sample(struct pass *pass, const struct wt_ctx_sample *sample)
{
    struct place place = {{(double)sample->period_ns / 1e6, 0}, sample->stack, 0, sample->tid, 0};
    for (size_t i = 0; i < pass->slow_count; i++) {
        const struct wt_ctx_span *span = &pass->slow[i].span;
        if (span->tid && sample->time_ns >= span->start_ns && sample->time_ns < span->end_ns)
            add_place(&pass->seen[i].samples, place, sample->tid);
    }
}

static void end_span(struct pass *pass, const struct wt_ctx_span *span)
{
    WT_EACH (const struct wt_ctx_off_cpu, stretch, &pass->pending) {
        struct place place = {
            {ms_inside(stretch, span), 0}, stretch->stack, stretch->state, stretch->tid, 0};
        if (stretch->tid == span->tid && span->kind != WT_SPAN_PROMPT && place.rank.size > 0)
            add_place(&pass->waits, place, stretch->state);
    }
    pass->pending.count = 0;
}

static json_object *append_row(json_object *rows, const struct wt_scene *scene, struct place place)
{
    json_object *row = wt_append_object(rows);
    wt_put_number(row, "ms", place.rank.size);
    wt_put_text(row, "state", wt_state_name(place.state));
    wt_put_count(row, "tid", place.tid);
    wt_put(row, "thread", wt_text(wt_scene_thread_name(scene, place.tid), WT_COMM));
    wt_put_stack(row, wt_scene_stack(scene, place.stack));
    return row;
}

static void append_stretches(json_object *rows, const struct wt_scene *scene, struct wt_top *top,
                             int on_loop)
{
    wt_top_settle(top, on_loop ? LISTED : LISTED / 2, sizeof(struct stretch));
    WT_EACH (const struct stretch, stretch, &top->items) {
        const struct wt_ctx_off_cpu *is = &stretch->is;
        json_object *row = append_row(
            rows, scene, (struct place){stretch->rank, is->stack, is->state, is->tid, 1});
        wt_put_flag(row, "loop", on_loop);
        wt_put_number(row, "run_queue_ms", (double)is->run_queue_ns / 1e6);
        wt_put_number(row, "throttled_ms", (double)is->throttled_ns / 1e6);
        if (is->rival_pid && (double)is->run_queue_ns / 1e6 >= stretch->rank.size / 5) {
            wt_put(row, "rival.name", wt_text(is->rival, WT_COMM));
            wt_put_count(row, "rival.pid", is->rival_pid);
        }
    }
    wt_vec_free(&top->items);
}

static json_object *largest_places(const struct wt_scene *scene, struct wt_map *places)
{
    struct wt_top top = {0};
    WT_EACH (const struct place, place, &places->items)
        WT_OFFER(&top, LISTED, place);
    wt_top_settle(&top, LISTED, sizeof(struct place));
    json_object *rows = wt_array();
    WT_EACH (const struct place, place, &top.items)
        wt_put_count(append_row(rows, scene, *place), "count", place->count);
    wt_vec_free(&top.items);
    wt_map_free(places);
    return rows;
}

static void put_hot_spot(json_object *slow, const struct wt_scene *scene,
                         const struct wt_map *places)
{
    struct wt_vec samples = {0};
    WT_EACH (const struct place, place, &places->items)
        WT_ADD(&samples, struct wt_sampled) =
            (struct wt_sampled){place->rank.size, place->tid, wt_scene_stack(scene, place->stack)};
    struct wt_sampled hot = wt_hot_spot(&samples);
    json_object *object = wt_put(slow, "hot", hot.stack ? wt_object() : NULL);
    if (object) {
        wt_put_number(object, "ms", hot.ms);
        wt_put_count(object, "tid", hot.tid);
        wt_put_stack(object, hot.stack);
    }
    wt_vec_free(&samples);
}

void wt_put_stacks(json_object *why, const struct wt_context *context,
                   const struct wt_division *division, const struct wt_scene *scene)
{
    struct pass pass = {.slow = division->slow.items.items,
                        .slow_count = division->slow.items.count};
    pass.seen = wt_must(calloc(pass.slow_count + 1, sizeof *pass.seen));
    struct wt_cursor at;
    wt_context_reread(context, &at);
    while (wt_cursor_next(&at, WT_CTX_BIT(OFF_CPU) | WT_CTX_BIT(SAMPLE) | WT_CTX_BIT(SPAN))) {
        if (at.kind == WT_CTX_OFF_CPU)
            add_stretch(&pass, &at.off_cpu);
        else if (at.kind == WT_CTX_SAMPLE)
            add_sample(&pass, &at.sample);
        else
            end_span(&pass, &at.span);
    }
    wt_cursor_close(&at);
    for (size_t i = 0; i < pass.slow_count; i++) {
        json_object *slow = json_object_array_get_idx(wt_get(why, "slow"), i);
        json_object *stretches = wt_put(slow, "off_cpu", wt_array());
        append_stretches(stretches, scene, &pass.seen[i].loop, 1);
        append_stretches(stretches, scene, &pass.seen[i].others, 0);
        put_hot_spot(slow, scene, &pass.seen[i].samples);
        wt_put(slow, "samples", largest_places(scene, &pass.seen[i].samples));
    }
    wt_put(why, "waits", largest_places(scene, &pass.waits));
    wt_vec_free(&pass.pending);
    free(pass.seen);
}
