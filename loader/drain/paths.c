#include "loader/drain/paths.h"

#include <math.h>

#include "analysis/base/map.h"
#include "analysis/path/timed.h"
#include "analysis/path/walk.h"
#include "format/rows.h"
#include "loader/drain/loops.h"
#include "loader/drain/threads.h"

#define MOST_STACKS 160 /* in one span; more are thinned evenly */
#define MOST_CULPRITS (WT_MAX_PATH_PARTS - MOST_STACKS)
#define LONG_NS (5 * WT_MS)        /* a stretch that gets a record of its own */
#define LONG_IDLE_NS (100 * WT_MS) /* the same for a worker that has nothing to do */
#define REMEMBERED_SAMPLES 4.0

struct path {
    struct wt_drain *drain;
    size_t index;
    struct wt_loop_view *loop;
    struct wt_ctx_span *span;
    const struct wt_thread_history *thread;
    GArray *steps;
    bool is_slow, is_late;
};

struct part {
    double ns;
    uint32_t culprit, stack;
};

static void put(const struct path *path, enum wt_ctx_kind kind, uint64_t time_ns,
                const void *record, size_t size)
{
    struct wt_entry entry =
        wt_process_entry(kind, WT_COOKIE_PROCESS(path->loop->cookie), time_ns, record, size);
    entry.loop = (uint16_t)path->index;
    wt_sinks_put(path->drain->sinks, &entry);
}

/* How many spans this one's stacks stand for; 0 if they are left out. A comparison needs many of
 * the slow spans' stacks, and a trickle of the others'. */
static uint32_t stack_weight(const struct path *path, size_t stacks)
{
    uint64_t now_ns = path->span->end_ns,
             *paid_until_ns = path->is_slow ? &path->loop->slow_ns : &path->loop->ordinary_ns;
    uint32_t *skipped = &path->loop->skipped[path->is_slow];
    if (!stacks)
        return 0;
    if (*paid_until_ns > now_ns + 30 * WT_SECOND) {
        ++*skipped;
        return 0;
    }
    *paid_until_ns = MAX(*paid_until_ns, now_ns) + stacks * (path->is_slow ? WT_MS : 20 * WT_MS);
    uint32_t weight = 1 + *skipped;
    *skipped = 0;
    return weight;
}

static void add_to(struct wt_map *parts, uint32_t culprit, uint32_t stack, double ns)
{
    struct part *part = WT_GET(parts, struct part, (uint64_t)culprit << 32 | stack);
    *part = (struct part){part->ns + ns, culprit, stack};
}

static void append_largest(struct wt_ctx_span *span, struct wt_map *parts, size_t most)
{
    GArray *sorted = NULL;
    WT_EACH_VALUE (const struct part, part, parts)
        if (part->ns >= 500)
            WT_ADD(&sorted, struct part) = *part;
    wt_keep_largest(sorted, most);
    WT_EACH (const struct part, part, sorted)
        span->parts[span->n_parts++] = (struct wt_path_part){
            part->culprit, part->stack, (uint32_t)fmin(round(part->ns / 1e3), UINT32_MAX)};
    wt_array_free(&sorted);
    wt_map_free(parts);
}

static void add_parts(const struct path *path)
{
    size_t stacks = 0, seen = 0;
    double stacks_ns = 0;
    WT_EACH (const struct wt_step, step, path->steps) {
        stacks += step->stack != NULL;
        stacks_ns += step->stack ? step->ns : 0;
    }
    double weight = stack_weight(path, MIN(stacks, MOST_STACKS));
    size_t stride = stacks / (MOST_STACKS * 3 / 4) + 1;
    struct wt_map times = {0}, samples = {0};
    WT_EACH (struct wt_step, step, path->steps) {
        uint32_t culprit = wt_intern(path->drain->dictionary, WT_CTX_CULPRIT, &step->culprit);
        if (!step->sample_ns)
            add_to(&times, culprit, 0, step->ns);
        bool is_large = step->ns >= stacks_ns / (MOST_STACKS / 4.0);
        uint32_t stack = step->stack && weight > 0 && (is_large || seen++ % stride == 0)
                             ? wt_stack_id(step->stack)
                             : 0;
        double ns = step->ns * (is_large ? 1 : (double)stride);
        if (stack)
            add_to(&samples, culprit, stack, ns * weight);
        if (stack && step->sample_ns && path->is_late)
            put(path, WT_CTX_SAMPLE, step->sample_ns,
                &(struct wt_ctx_sample){step->sample_ns, (uint64_t)ns, step->tid, stack},
                sizeof(struct wt_ctx_sample));
    }
    append_largest(path->span, &times, MOST_CULPRITS);
    append_largest(path->span, &samples, MOST_STACKS);
}

/* The steps are as the walk gave them: one after the other, from the span's start. */
static void put_steps(const struct path *path)
{
    GArray *timed = NULL;
    double ns = 0;
    WT_EACH (struct wt_step, step, path->steps) {
        if (step->sample_ns)
            continue;
        wt_add_timed_step(&timed,
                          wt_intern(path->drain->dictionary, WT_CTX_CULPRIT, &step->culprit), ns,
                          ns + step->ns);
        ns += step->ns;
    }
    struct wt_ctx_steps record = {.start_ns = path->span->start_ns};
    wt_keep_longest_steps(&record, &timed);
    put(path, WT_CTX_STEPS, path->span->end_ns, &record,
        offsetof(struct wt_ctx_steps, steps) + record.count * sizeof *record.steps);
}

static void put_stretch(const struct path *path, uint32_t tid, const struct wt_stretch *stretch)
{
    struct wt_ctx_off_cpu record = {
        .start_ns = stretch->start_ns,
        .end_ns = stretch->end_ns,
        .run_queue_ns =
            stretch->end_ns - MIN(stretch->ready_ns + stretch->throttled_ns, stretch->end_ns),
        .throttled_ns = stretch->throttled_ns,
        .tid = tid,
        .state = stretch->state,
        .stack = wt_stack_id(stretch->stack)};
    struct wt_ctx_record rival;
    if (wt_dictionary_read(path->drain->dictionary, stretch->rivals[0].task, &rival)) {
        record.rival_pid = rival.task.pid;
        memcpy(record.rival, rival.task.thread, WT_NAME);
    }
    put(path, WT_CTX_OFF_CPU, record.end_ns, &record, sizeof record);
}

static void put_stretches_of(const struct path *path, const struct wt_thread_history *thread)
{
    for (size_t at = wt_first_after(thread->stretches, path->span->start_ns);
         at < wt_count(thread->stretches); at++) {
        const struct wt_stretch *stretch = &WT_AT(thread->stretches, struct wt_stretch, at);
        bool is_idle = thread != path->thread &&
                       (stretch->state == WT_CAUSE_WAIT || stretch->state == WT_CAUSE_SLEEP) &&
                       stretch->end_ns - stretch->ready_ns < LONG_NS;
        if (stretch->start_ns && stretch->end_ns <= path->span->end_ns + WT_MS &&
            stretch->end_ns - stretch->start_ns >= (is_idle ? LONG_IDLE_NS : LONG_NS))
            put_stretch(path, thread->tid, stretch);
    }
}

/* A frame that is on time has only its pacing to show. */
static void put_stretches(const struct path *path)
{
    if (!path->is_late) {
        if (path->span->kind != WT_SPAN_FRAME)
            put_stretches_of(path, path->thread);
        return;
    }
    GPtrArray *threads =
        wt_history_of_process(&path->drain->history, path->thread->tgid, path->span->start_ns);
    for (size_t i = 0; i < threads->len; i++)
        put_stretches_of(path, threads->pdata[i]);
    g_ptr_array_unref(threads);
}

/* A span with few samples of its own leans on those before it. */
static double share_in_gpu_driver(const struct path *path)
{
    struct wt_loop_view *loop = path->loop;
    WT_EACH (const struct wt_step, step, path->steps) {
        loop->samples += step->sample_ns && !step->culprit.n_hops;
        loop->samples_in_driver += step->in_gpu_driver && !step->culprit.n_hops;
    }
    double share = loop->samples_in_driver > 0 ? loop->samples_in_driver / loop->samples : 0;
    loop->samples = fmin(loop->samples, REMEMBERED_SAMPLES);
    loop->samples_in_driver = share * loop->samples;
    return share;
}

void wt_add_path(struct wt_drain *drain, size_t loop, struct wt_ctx_span *span,
                 const struct wt_totals *totals)
{
    struct wt_loop_view *view = &drain->loops[loop];
    struct wt_usage *usage = &span->usage;
    uint64_t length_ns = wt_span_ns(span), median_ns = view->pace.median_ns;
    struct path path = {drain,
                        loop,
                        view,
                        span,
                        wt_own_thread(drain, WT_COOKIE_PROCESS(view->cookie), span->tid,
                                      MIN(span->end_ns, wt_targets_now(drain->targets))),
                        NULL,
                        length_ns >= wt_pace_slow_ns(&view->pace),
                        false};
    path.is_late = (path.is_slow &&
                    length_ns >= LONG_NS + (view->pace.count < WT_PACE_WARM_UP ? 0 : median_ns)) ||
                   (span->kind == WT_SPAN_FRAME && length_ns >= WT_SLOW_FRAME_US * WT_US);
    memcpy(usage->self_ns, totals->state_ns, sizeof totals->state_ns);
    usage->major_faults = totals->major_faults;
    usage->minor_faults = totals->minor_faults;
    usage->disk_bytes = totals->disk_bytes;

    path.steps = wt_walk(&drain->history, path.thread, span->start_ns, span->end_ns);
    if (path.is_late)
        put_steps(&path);
    wt_fit_steps(&path.steps, path.thread, usage, span->flags & WT_SPAN_HAS_USAGE);
    if (wt_may_pause(drain, view))
        wt_mark_idle(path.steps);
    const struct wt_probes *probes = wt_probes_of(drain->targets, view->cookie);
    bool is_any_loop = probes && !strcmp(probes->name, WT_LOOP_SOURCE);
    /* A desktop's programs draw only when something happens. */
    if (is_any_loop || (probes && probes->passive && drain->options->all))
        wt_mark_polls_idle(path.steps);
    wt_sum_steps(path.steps, usage);
    if (is_any_loop || span->kind != WT_SPAN_FRAME)
        usage->compiler_ns = 0;
    if (span->kind != WT_SPAN_FRAME)
        usage->driver_spin_ns =
            (uint64_t)((double)usage->self_ns[WT_CAUSE_ON_CPU] * share_in_gpu_driver(&path));
    span->flags |= WT_SPAN_HAS_USAGE | WT_SPAN_HAS_PATH;
    put_stretches(&path);
    add_parts(&path);
    wt_array_free(&path.steps);
}
