/* Compares two traces of event rows. */
#include <math.h>

#include "analysis/diff/bootstrap.h"
#include "analysis/diff/kinds.h"

#define LISTED 100
#define FEW_SHADERS 5

static void measure(double *values, const struct wt_frame_stats *stats)
{
    const struct wt_frame_rates *rates = &stats->rates;
    values[WT_MEASURE_SLOW_FRAMES] = (double)stats->frames;
    values[WT_MEASURE_SLOW_MS] = stats->duration_us / 1e3;
    values[WT_MEASURE_ALL_FRAMES] = rates->count;
    values[WT_MEASURE_MEAN_MS] = rates->mean_ms;
    values[WT_MEASURE_P50_MS] = rates->ms.p50;
    values[WT_MEASURE_P90_MS] = rates->ms.p90;
    values[WT_MEASURE_P99_MS] = rates->ms.p99;
    values[WT_MEASURE_MAX_MS] = rates->ms.max;
    values[WT_MEASURE_LOW_FPS] = rates->low_1_percent_fps;
    values[WT_MEASURE_REQUIRED] = (double)stats->known[WTRACE_REQUIRED_COMPILE].count;
    values[WT_MEASURE_QUEUE_WAIT_MS] = stats->queue_wait_us / 1e3;
    values[WT_MEASURE_COMPILE_MS] = stats->compile_us / 1e3;
    values[WT_MEASURE_CALLER_WAIT_MS] = stats->known[WTRACE_REQUIRED_COMPILE].us / 1e3;
    values[WT_MEASURE_OVERLAP_MS] = stats->row_overlap_us / 1e3;
    values[WT_MEASURE_SPECULATIVE] = stats->by_kind[WTRACE_JOB_SPECULATIVE].count;
    values[WT_MEASURE_WARM_MODULES] = (double)stats->known[WTRACE_WARM_MODULE].count;
    values[WT_MEASURE_PIPELINE_MS] = stats->known[WTRACE_PIPELINE_CREATION].us / 1e3;
}

static double fence_wait_ms(const struct wt_frame_stats *stats, uint64_t reason)
{
    const struct wt_event_tally *tally = wt_map_find(&stats->finishes, reason);
    return tally ? tally->us / 1e3 : 0;
}

static void compare_finishes(struct wt_frame_diff *diff, const struct wt_frame_stats *a,
                             const struct wt_frame_stats *b)
{
    for (int run = 0; run < 2; run++) {
        WT_EACH_VALUE (const struct wt_event_tally, finish, run ? &b->finishes : &a->finishes) {
            uint64_t reason = finish->number;
            struct wt_change change = wt_change_of(wt_finish_name(reason), fence_wait_ms(a, reason),
                                                   fence_wait_ms(b, reason));
            change.number = reason;
            if (!run || !wt_map_find(&a->finishes, reason))
                wt_add_change(&diff->finishes, change);
        }
    }
    wt_keep_largest(diff->finishes, LISTED);
}

static void compare_shaders(struct wt_frame_diff *diff, const struct wt_map *a,
                            const struct wt_map *b)
{
    WT_EACH_VALUE (const struct wt_shader, shader, b)
        if (shader->hash && wt_map_find(a, shader->hash))
            WT_ADD(&diff->shared, struct wt_shared_shader) =
                (struct wt_shared_shader){shader->compile_us, shader};
    diff->shared_count = wt_count(diff->shared);
    wt_keep_largest(diff->shared, LISTED);
    struct wt_change shaders =
        wt_change_of("shaders", (double)wt_map_count(a), (double)wt_map_count(b));
    struct wt_change warm = diff->measures[WT_MEASURE_WARM_MODULES];
    diff->shaders = shaders;
    diff->is_one_cold = fabs(warm.a / (warm.a + shaders.a) - warm.b / (warm.b + shaders.b)) > 0.5 ||
                        (isfinite(diff->measures[WT_MEASURE_ALL_FRAMES].delta) &&
                         fmax(shaders.a, shaders.b) >= FEW_SHADERS && wt_is_unequal(shaders, 0.75));
}

static struct wt_ratio ms_per_frame(const struct wt_bucket *bucket)
{
    struct wt_ratio ratio = {0, (double)bucket->count};
    for (int cause = 0; cause < WT_MAX_CAUSES; cause++)
        ratio.over += bucket->sum[cause];
    return ratio;
}

void wt_compare_frames(struct wt_diff *diff, const struct wt_breakdown *const breakdowns[2],
                       double units[2])
{
#define KEY_(NAME, key, label) key,
    static const char *const keys[] = {WT_FRAME_MEASURES(KEY_)};
    const struct wt_frame_stats *a = &diff->runs[0]->frames, *b = &diff->runs[1]->frames;
    struct wt_frame_diff *frames = &diff->frames;
    double values[2][WT_N_MEASURES];
    measure(values[0], a);
    measure(values[1], b);
    for (int i = 0; i < WT_N_MEASURES; i++)
        frames->measures[i] = wt_change_of(keys[i], values[0][i], values[1][i]);
    diff->main = frames->measures[WT_MEASURE_MEAN_MS];
    diff->margin =
        wt_bootstrap_margin(&breakdowns[0]->series, &breakdowns[1]->series, ms_per_frame);
    diff->is_unequal_work = wt_is_unequal(frames->measures[WT_MEASURE_ALL_FRAMES], 0.05);
    compare_finishes(frames, a, b);
    compare_shaders(frames, &a->shaders, &b->shaders);
    units[0] = breakdowns[0]->all.count;
    units[1] = breakdowns[1]->all.count;
}
