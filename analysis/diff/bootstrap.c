#include "analysis/diff/bootstrap.h"

#include <math.h>

#include "analysis/base/random.h"

#define MOST_BLOCKS 32
#define BLOCK_LENGTH 128 /* blocks get more numerous only once they are this long */
#define RESAMPLES 4000

struct spread {
    double variance, freedom;
};

static size_t make_blocks(struct wt_ratio *blocks, const struct wt_series *series,
                          wt_ratio_of *ratio)
{
    size_t buckets = wt_count(series->buckets),
           count = (buckets << series->doublings) / BLOCK_LENGTH;
    count = count < WT_LEAST_BLOCKS ? WT_LEAST_BLOCKS : count > MOST_BLOCKS ? MOST_BLOCKS : count;
    for (size_t i = 0; i < buckets; i++) {
        struct wt_ratio part = ratio(&WT_AT(series->buckets, struct wt_bucket, i));
        blocks[i * count / buckets].over += part.over;
        blocks[i * count / buckets].under += part.under;
    }
    return count;
}

static double resample(const struct wt_ratio *blocks, size_t count, uint64_t *random)
{
    struct wt_ratio sum = {0};
    for (size_t i = 0; i < count; i++) {
        const struct wt_ratio *block = &blocks[wt_random_below(random, count)];
        sum.over += block->over;
        sum.under += block->under;
    }
    return sum.over / sum.under;
}

static struct spread spread_of(const struct wt_series *series, wt_ratio_of *ratio)
{
    struct wt_ratio blocks[MOST_BLOCKS] = {0};
    size_t count = make_blocks(blocks, series, ratio);
    uint64_t random = 1;
    double mean = 0, squares = 0;
    for (int n = 1; n <= RESAMPLES; n++) {
        double value = resample(blocks, count, &random), step = value - mean;
        mean += step / n;
        squares += step * (value - mean);
    }
    double freedom = (double)count - 1; /* a bootstrap of n blocks is too narrow by (n - 1) / n */
    return (struct spread){squares / (RESAMPLES - 1) * (double)count / freedom, freedom};
}

/* Student's t at 97.5%, by its series in 1 / freedom: within 0.001 from 7 degrees on. */
static double t_975(double freedom)
{
    return 1.959964 + (2.372272 + (2.822499 + 2.555850 / freedom) / freedom) / freedom;
}

double wt_bootstrap_margin(const struct wt_series *a, const struct wt_series *b, wt_ratio_of *ratio)
{
    if (wt_count(a->buckets) < WT_LEAST_BLOCKS || wt_count(b->buckets) < WT_LEAST_BLOCKS)
        return NAN;
    struct spread x = spread_of(a, ratio), y = spread_of(b, ratio);
    double variance = x.variance + y.variance;
    if (variance == 0)
        return 0;
    double welch = variance * variance /
                   (x.variance * x.variance / x.freedom + y.variance * y.variance / y.freedom);
    return t_975(welch) * sqrt(variance);
}
