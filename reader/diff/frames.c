/* Compares two traces of event rows. */
#include <math.h>

#include "reader/diff/bootstrap.h"
#include "reader/diff/pair.h"
#include "reader/frames/summary.h"
#include "reader/output/say.h"

#define LISTED_SHADERS 100
#define FEW_SHADERS 5

/* Each is a key of the result, and a row of its `measures`. */
static const struct measure {
    const char *key, *label, *in_summary;
    double divisor;
} measures[] = {
    {"slow_frames", "slow frames", "frames", 1},
    {"slow_ms", "ms in slow frames", "duration_us", 1e3},
    {"all_frames", "all frames", "frame_ms.count", 1},
    {"mean_ms", "mean frame ms", "frame_ms.mean", 1},
    {"p50_ms", "p50 frame ms", "frame_ms.p50", 1},
    {"p90_ms", "p90 frame ms", "frame_ms.p90", 1},
    {"p99_ms", "p99 frame ms", "frame_ms.p99", 1},
    {"max_ms", "longest frame ms", "frame_ms.max", 1},
    {"low_1_percent_fps", "1% low fps", "frame_ms.low_1_percent_fps", 1},
    {"required_compiles", "required compiles", "required_compile.count", 1},
    {"queue_wait_ms", "their queue wait ms", "required_compile.queue_wait_us", 1e3},
    {"compile_ms", "their compilation ms", "required_compile.compile_us", 1e3},
    {"caller_wait_ms", "their caller wait ms", "required_compile.caller_wait_us", 1e3},
    {"overlap_ms", "their overlap ms", "required_compile.overlap_us", 1e3},
    {"speculative_compiles", "speculative compiles", "jobs.speculative.count", 1},
    {"warm_modules", "warm modules", "events.warm_module.count", 1},
    {"pipeline_creation_ms", "pipeline creation ms", "pipeline_creation_us", 1e3},
};

static void put_measures(json_object *diff, const struct wt_pair *pair)
{
    json_object *rows = wt_put(diff, "measures", wt_array());
    for (const struct measure *m = measures; m < measures + WT_COUNT_OF(measures); m++) {
        double a = wt_get_number(pair->summary[0], m->in_summary) / m->divisor;
        double b = wt_get_number(pair->summary[1], m->in_summary) / m->divisor;
        wt_put_change(wt_put(diff, m->key, wt_object()), a, b);
        wt_append_change(rows, m->label, a, b);
    }
}

static double fence_wait_ms(const struct wt_frame_stats *stats, uint64_t reason)
{
    const struct wt_event_tally *tally = WT_FIND(&stats->finishes, struct wt_event_tally, reason);
    return tally ? tally->us / 1e3 : 0;
}

static json_object *finish_changes(const struct wt_pair *pair)
{
    const struct wt_frame_stats *a = &pair->study[0]->frames, *b = &pair->study[1]->frames;
    json_object *rows = wt_array();
    struct wt_map done = {0};
    for (int run = 0; run < 2; run++) {
        json_object *finishes = wt_get(pair->summary[run], "finishes");
        for (size_t i = 0; i < wt_length(finishes); i++) {
            json_object *finish = json_object_array_get_idx(finishes, i);
            uint64_t reason = json_object_get_uint64(wt_get(finish, "number"));
            if (!(*WT_GET(&done, char, reason))++)
                wt_append_change(rows, wt_get_text(finish, "name"), fence_wait_ms(a, reason),
                                 fence_wait_ms(b, reason));
        }
    }
    wt_map_free(&done);
    wt_sort_changes(rows);
    return rows;
}

static void put_shared_shaders(json_object *diff, const struct wt_pair *pair)
{
    const struct wt_map *a = &pair->study[0]->frames.shaders, *b = &pair->study[1]->frames.shaders;
    json_object *rows = wt_put(diff, "compiled_in_both", wt_array());
    uint64_t count = 0;
    WT_EACH (const struct wt_shader, shader, &b->items) {
        if (!shader->hash || !WT_FIND(a, struct wt_shader, shader->hash))
            continue;
        if (++count % LISTED_SHADERS == 0)
            wt_keep_largest(rows, "compile_us", LISTED_SHADERS);
        wt_put_shader(wt_append_object(rows), shader);
    }
    wt_keep_largest(rows, "compile_us", LISTED_SHADERS);
    wt_put_count(diff, "compiled_in_both_count", count);
    wt_put_change(wt_put(diff, "shaders", wt_object()), (double)a->items.count,
                  (double)b->items.count);
}

static void warn(json_object *diff)
{
    double shaders[] = {wt_get_number(diff, "shaders.a"), wt_get_number(diff, "shaders.b")};
    double warm[] = {wt_get_number(diff, "warm_modules.a"), wt_get_number(diff, "warm_modules.b")};
    int has_all = wt_get(diff, "all_frames.delta") != NULL;
    wt_warn_if(
        diff,
        wt_unequal(wt_get_number(diff, "all_frames.a"), wt_get_number(diff, "all_frames.b"), 0.05),
        "The runs did unequal work: {all_frames.a} frames in A and {all_frames.b} in B.");
    wt_warn_if(
        diff,
        fabs(warm[0] / (warm[0] + shaders[0]) - warm[1] / (warm[1] + shaders[1])) > 0.5 ||
            (has_all && fmax(shaders[0], shaders[1]) >= FEW_SHADERS &&
             wt_unequal(shaders[0], shaders[1], 0.75)),
        "One run seems to have had a warm shader cache and the other a cold one: A compiled "
        "{shaders.a} shader{shaders.a:s} and loaded {warm_modules.a}, B compiled {shaders.b} "
        "and loaded {warm_modules.b}.");
    wt_warn_if(
        diff,
        has_all &&
            wt_get_number(diff, "a.capture.slow_us") != wt_get_number(diff, "b.capture.slow_us"),
        "The runs have different thresholds for a slow frame: {a.capture.slow_us:ms} ms in A "
        "and {b.capture.slow_us:ms} ms in B.");
    wt_warn_if(diff, !has_all,
               "Without a .ctx for each run, nothing shows that they drew the same frames.");
}

static struct wt_ratio ms_per_frame(const struct wt_bucket *bucket)
{
    struct wt_ratio ratio = {0, (double)bucket->count};
    for (int cause = 0; cause < WT_N_CAUSES; cause++)
        ratio.over += bucket->sum[cause];
    return ratio;
}

/* A wait that only moved to another reason is no gain. */
static void say_finishes(FILE *out, json_object *diff)
{
    double first = wt_get_number(diff, "finishes.0.delta");
    double second = wt_get_number(diff, "finishes.1.delta");
    if (!(fabs(first) >= 1))
        return;
    wt_say(out, diff, " Fence waits changed most for {finishes.0.name}, {finishes.0.delta:+} ms");
    wt_say(out, diff,
           second / first <= -0.25 ? ", while {finishes.1.name} went the other way, "
                                     "{finishes.1.delta:+} ms."
                                   : ".");
}

static json_object *verdict(json_object *diff, int measurable)
{
    struct wt_draft draft;
    FILE *out = wt_draft_begin(&draft);
    wt_say(out, diff,
           "B has {slow_frames.b} slow frame{slow_frames.b:s} and A {slow_frames.a} ({slow_ms.a:0} "
           "→ {slow_ms.b:0} ms in them).");
    if (measurable >= 0) {
        wt_say(out, diff, " p99 {p99_ms.a:f} → {p99_ms.b:f} ms; the mean frame");
        wt_say(out, diff,
               measurable ? " {mean_ms.a:f} → {mean_ms.b:f} ms."
                          : " shows no measurable difference.");
    }
    if (measurable > 0 && wt_get(diff, "causes.0"))
        wt_say(out, diff,
               " By cause, the largest change is {causes.0.name}, {causes.0.delta:+} ms a frame.");
    say_finishes(out, diff);
    if (wt_get_flag(diff, "compiled_in_both_count"))
        wt_say(out, diff,
               " {compiled_in_both_count} of B's {shaders.b} shader{shaders.b:s} had been compiled "
               "in A too: if B should have found them cached, the cache did not persist.");
    return wt_draft_end(&draft);
}

void wt_compare_frames(json_object *diff, const struct wt_pair *pair)
{
    const struct wt_division *a = pair->division[0], *b = pair->division[1];
    put_measures(diff, pair);
    int measurable = wt_put_interval(wt_get(diff, "mean_ms"),
                                     wt_bootstrap_margin(&a->series, &b->series, ms_per_frame));
    if (measurable >= 0)
        wt_put_flag(diff, "measurable", measurable);
    wt_put_text(diff, "judged_by", wt_get(diff, "p99_ms.delta") ? "p99_ms" : "slow_ms");
    wt_put(diff, "causes", wt_cause_changes(pair, (double[]){a->all.count, b->all.count}));
    wt_put(diff, "finishes", finish_changes(pair));
    put_shared_shaders(diff, pair);
    warn(diff);
    wt_put(diff, "verdict", verdict(diff, measurable));
}
