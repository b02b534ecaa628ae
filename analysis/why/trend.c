#include "analysis/why/trend.h"

#include <math.h>

#include "analysis/base/quantile.h"

#define LEAST_BLOCK 6    /* spans */
#define BLOCK_SAMPLE 255 /* a longer block's median is that of so many, evenly spaced */
#define LEAST_SIDE 2     /* blocks, inside the slower part and outside it */
#define LEAST_RATIO 1.15

static size_t block_start(const struct wt_trend *trend, size_t block)
{
    return block * trend->count / MAX(trend->blocks, 1);
}

static double median_of(const double *values, size_t count)
{
    double sample[BLOCK_SAMPLE];
    size_t taken = MIN(count, BLOCK_SAMPLE);
    for (size_t i = 0; i < taken; i++)
        sample[i] = values[i * count / taken];
    return wt_quantile(sample, taken, 0.5);
}

/* A model of the blocks' logarithms, and how much of their variance it explains. */
struct fit {
    double explained;
    size_t from, until;
};

static struct fit fit_step(const double *logs, size_t blocks, double mean)
{
    struct fit best = {0};
    for (size_t from = 0; from < blocks; from++) {
        double above = 0;
        for (size_t until = from + 1; until <= blocks && until - from + LEAST_SIDE <= blocks;
             until++) {
            double inside = (double)(until - from);
            above += logs[until - 1] - mean;
            double explained =
                above * above * (double)blocks / (inside * ((double)blocks - inside));
            if (inside >= LEAST_SIDE && above > 0 && explained > best.explained)
                best = (struct fit){explained, from, until};
        }
    }
    return best;
}

/* The share of the values' variance that a rising line explains. */
static double fit_line(const double *values, size_t count)
{
    double mean = 0, xy = 0, xx = 0, yy = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++) {
        double x = (double)i - (double)(count - 1) / 2, y = values[i] - mean;
        xy += x * y;
        xx += x * x;
        yy += y * y;
    }
    return xy > 0 ? xy * xy / (xx * yy) : 0;
}

/* Moves an edge at a block's start to the span where the lengths cross `middle`. */
static size_t sharpen(const struct wt_trend *trend, const double *lengths, size_t block, bool rises)
{
    if (!block || block == trend->blocks)
        return block_start(trend, block);
    double middle = sqrt(trend->before * trend->during);
    size_t best = block_start(trend, block - 1);
    long agreeing = 0, most = 0;
    for (size_t at = best; at < block_start(trend, block + 1); at++) {
        agreeing += (lengths[at] < middle) == rises ? 1 : -1;
        if (agreeing > most) {
            most = agreeing;
            best = at + 1;
        }
    }
    return best;
}

static void take_step(struct wt_trend *trend, const double *lengths, struct fit step)
{
    double outside[WT_TREND_BLOCKS];
    size_t count = 0;
    for (size_t block = 0; block < trend->blocks; block++)
        if (block < step.from || block >= step.until)
            outside[count++] = trend->medians[block];
    trend->kind = WT_TREND_STEP;
    trend->before = median_of(outside, count);
    trend->during = median_of(trend->medians + step.from, step.until - step.from);
    trend->from = sharpen(trend, lengths, step.from, true);
    trend->until = sharpen(trend, lengths, step.until, false);
}

static void take_drift(struct wt_trend *trend)
{
    size_t third = trend->blocks / 3;
    trend->kind = WT_TREND_DRIFT;
    trend->before = median_of(trend->medians, third);
    trend->during = median_of(trend->medians + trend->blocks - third, third);
    trend->from = block_start(trend, trend->blocks - third);
    trend->until = trend->count;
}

struct wt_trend wt_find_trend(const double *lengths, size_t count)
{
    struct wt_trend trend = {.count = count, .blocks = MIN(count / LEAST_BLOCK, WT_TREND_BLOCKS)};
    if (trend.blocks < (size_t)2 * LEAST_SIDE)
        return trend;
    double logs[WT_TREND_BLOCKS], mean = 0, variance = 0;
    for (size_t block = 0; block < trend.blocks; block++) {
        size_t start = block_start(&trend, block);
        trend.medians[block] = median_of(lengths + start, block_start(&trend, block + 1) - start);
        logs[block] = log(fmax(trend.medians[block], 1e-9));
        mean += logs[block] / (double)trend.blocks;
    }
    for (size_t block = 0; block < trend.blocks; block++)
        variance += (logs[block] - mean) * (logs[block] - mean);
    struct fit step = fit_step(logs, trend.blocks, mean);
    double by_step = step.explained / variance;
    double by_line = fmax(fit_line(logs, trend.blocks), fit_line(trend.medians, trend.blocks));
    if (by_line >= 0.7 && by_line > by_step)
        take_drift(&trend);
    else if (by_step >= 0.6)
        take_step(&trend, lengths, step);
    if (!(trend.before > 0 && trend.during >= LEAST_RATIO * trend.before &&
          trend.from < trend.until))
        trend.kind = WT_TREND_NONE;
    return trend;
}

double wt_trend_level(const struct wt_trend *trend, size_t position)
{
    if (trend->kind == WT_TREND_STEP)
        return position >= trend->from && position < trend->until ? trend->during : trend->before;
    size_t block = MIN(position * trend->blocks / trend->count, trend->blocks - 1);
    return fmax(trend->medians[block], trend->medians[MIN(block + 1, trend->blocks - 1)]);
}
