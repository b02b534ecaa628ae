#include "analysis/why/norm.h"

#include <math.h>

#include "analysis/account.h"
#include "analysis/base/random.h"

#define FEW_WINDOWS 8 /* too few of one size to trust their median */
#define QUARTILE_SAMPLE 4095
#define LEAST_LATE_MS 5
#define CRAWLING_MS 50        /* 20 frames a second */
#define SLOWEST_DISPLAY_MS 35 /* no compositor ticks less often */
#define SMOOTH_FRAMES 10      /* in a row, and for SMOOTH_MS, end the loading */
#define SMOOTH_MS 250
#define LONGEST_SMOOTH_MS 5000 /* after a long loading it must be smooth as long, up to this */
#define SPLASH_FRAMES 120      /* among which one of LOAD_MS is loading, whatever came before it */
#define LOAD_MS 2000

static bool is_near(double ms, double per_second, double tolerance)
{
    return fabs(ms * per_second / 1e3 - 1) <= tolerance;
}

/* `levels` are lengths over their typical ones. */
static void find_shape(struct wt_norm *norm, const double *levels, size_t count)
{
    double sample[QUARTILE_SAMPLE];
    size_t taken = MIN(count, QUARTILE_SAMPLE), flips = 0;
    uint64_t random = 1; /* an even stride could match the period of a pattern */
    for (size_t i = 0; i < taken; i++)
        sample[i] = levels[taken < count ? wt_random_below(&random, count) : i];
    double low = wt_quantile(sample, taken, 0.25), high = wt_quantile(sample, taken, 0.75);
    norm->spread = high - low;
    norm->short_level = low;
    norm->trend = wt_find_trend(levels, count);
    if (count < 16 || (high - low) * norm->typical_ms < LEAST_LATE_MS ||
        high < (norm->of_frames ? 1.6 : 1.8) * low)
        return;
    for (size_t i = 1; i < count; i++)
        flips += (levels[i] > sqrt(low * high)) != (levels[i - 1] > sqrt(low * high));
    norm->is_uneven = flips >= count / 8 && high * norm->typical_ms > WT_SMOOTH_FRAME_MS;
    if (norm->is_uneven)
        norm->trend.kind = WT_TREND_NONE;
}

static void find_typical_by_size(struct wt_norm *norm, const struct wt_window_stats *stats,
                                 double *scratch)
{
    double *next[WT_PROMPT_GROUP], *end = scratch;
    for (int i = 0; i < WT_PROMPT_GROUP; i++) {
        next[i] = end;
        end += stats->groups[i].tally.windows;
    }
    const double *total = WT_FIRST(stats->totals, double);
    WT_EACH (const uint8_t, group, stats->group_of) {
        if (*group < WT_PROMPT_GROUP)
            *next[*group]++ = *total;
        total += *group != WT_N_GROUPS;
    }
    double mean_T = fmax((double)stats->decode.T / (double)stats->decode.windows, 1);
    for (int i = 0; i < WT_PROMPT_GROUP; i++) {
        size_t count = stats->groups[i].tally.windows;
        norm->by_size_ms[i] = count == stats->decode.windows
                                  ? norm->typical_ms
                                  : wt_quantile(next[i] - count, count, 0.5);
        if (count < FEW_WINDOWS)
            norm->by_size_ms[i] = fmin(
                norm->by_size_ms[i], norm->typical_ms * fmax(stats->groups[i].most_T / mean_T, 1));
    }
    norm->by_size_ms[WT_PROMPT_GROUP] = norm->by_size_ms[WT_N_GROUPS] = NAN;
}

static void find_for_windows(struct wt_norm *norm, const struct wt_window_stats *stats)
{
    double *scratch = g_new(double, stats->decode.windows + 1);
    size_t count = wt_copy_decode_totals(scratch, stats, NULL);
    struct wt_trend plain = wt_find_trend(scratch, count);
    norm->typical_ms = wt_quantile(scratch, count, 0.5);
    find_typical_by_size(norm, stats, scratch);
    find_shape(norm, scratch, wt_copy_decode_totals(scratch, stats, norm->by_size_ms));
    if (plain.kind && !norm->trend.kind && !norm->is_uneven)
        norm->size_growth = plain.during / plain.before;
    g_free(scratch);
}

static size_t count_loading(const struct wt_norm *norm, const double *ms, size_t count)
{
    size_t splash = 0;
    for (size_t i = 0; i < MIN(SPLASH_FRAMES, count / 2); i++)
        splash = ms[i] >= LOAD_MS && wt_is_late(norm, ms[i], norm->typical_ms) ? i + 1 : splash;
    size_t loading = splash;
    double smooth_ms = 0, loading_ms = 0;
    for (size_t i = splash; i < count && loading <= count / 2; i++) {
        bool late = wt_is_late(norm, ms[i], norm->typical_ms);
        loading = late ? i + 1 : loading;
        loading_ms += late ? ms[i] : 0;
        smooth_ms = late ? 0 : smooth_ms + ms[i];
        if (i + 1 - loading >= SMOOTH_FRAMES &&
            smooth_ms >= CLAMP(loading_ms, SMOOTH_MS, LONGEST_SMOOTH_MS))
            return loading;
    }
    return splash;
}

static void find_for_frames(struct wt_norm *norm, const struct wt_run *run)
{
    const struct wt_evidence *evidence = &run->evidence;
    const double *ms = WT_FIRST(evidence->frame_ms, double);
    size_t count = wt_count(evidence->frame_ms);
    norm->typical_ms = NAN;
    if (!count)
        return;
    double *levels = g_memdup2(ms, count * sizeof *ms), sum = 0;
    norm->typical_ms = wt_quantile(levels, count, 0.5);
    norm->loading = evidence->capture.launched ? count_loading(norm, ms, count) : 0;
    for (size_t i = 0; i < count; i++) {
        levels[i] = ms[i] / fmax(norm->typical_ms, 1e-9);
        sum += ms[i];
    }
    find_shape(norm, levels + norm->loading, count - norm->loading);
    g_free(levels);

    double usual_ms = wt_expected_ms(norm, norm->typical_ms, norm->trend.from ? 0 : count);
    bool is_exact = norm->spread < 0.02 && is_near(usual_ms, round(1e3 / usual_ms), 0.002);
    bool is_outside = evidence->outside_ms >= sum / 2;
    norm->is_on_a_rate = norm->spread < 0.05 && wt_is_a_common_rate(usual_ms);
    norm->is_crawling = norm->budget_ms > 0
                            ? norm->typical_ms > 1.05 * norm->budget_ms
                            : usual_ms > (is_outside ? SLOWEST_DISPLAY_MS : CRAWLING_MS) &&
                                  !norm->is_on_a_rate && (is_outside || !is_exact);
    norm->pace_ms = norm->is_crawling && norm->budget_ms == 0 ? WT_SMOOTH_FRAME_MS : usual_ms;
}

struct wt_norm wt_find_norm(const struct wt_run *run)
{
    struct wt_norm norm = {.of_frames = wt_run_is_frames(run), .budget_ms = run->budget_ms};
    if (norm.of_frames)
        find_for_frames(&norm, run);
    else
        find_for_windows(&norm, &run->windows);
    return norm;
}

double wt_expected_ms(const struct wt_norm *norm, double typical_ms, size_t position)
{
    if (norm->budget_ms > 0)
        return norm->budget_ms;
    if (norm->trend.kind)
        return typical_ms * wt_trend_level(&norm->trend, position);
    return norm->is_uneven ? typical_ms * norm->short_level : typical_ms;
}

/* 1.8 times is under the double of one dropped frame. A long window is late at less, and so is a
 * frame that the eye can see, among others that are even. */
bool wt_is_late(const struct wt_norm *norm, double ms, double expected_ms)
{
    double late = ms - expected_ms, times = 1.8;
    if (norm->budget_ms > 0)
        return ms > 1.05 * norm->budget_ms;
    if (norm->of_frames && ms > WT_SMOOTH_FRAME_MS)
        times = norm->is_uneven || norm->trend.kind ? 1.5 : CLAMP(1 + 3 * norm->spread, 1.4, 1.8);
    return (late >= LEAST_LATE_MS && ms >= times * expected_ms) ||
           (late >= 100 && ms >= 1.25 * expected_ms);
}

bool wt_is_freeze(const struct wt_norm *norm, double ms, double expected_ms)
{
    return ms - expected_ms >= (norm->of_frames ? 100 : 250) && ms >= 2 * expected_ms;
}
