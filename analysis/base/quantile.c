#include "analysis/base/quantile.h"

#include <math.h>
#include <xxhash.h>

#include "analysis/base/random.h"

/* Moves the values under `bound` to the front and counts them. It has no branch to mispredict. */
static size_t partition(double *values, size_t count, double bound)
{
    size_t under = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[under];
        values[under] = value;
        under += value < bound;
    }
    return under;
}

/* Returns sorted[rank], and leaves nothing smaller from `rank` on. The values seed the pivots: a
 * file cannot be laid out against them, and it is left in one order, so later sums repeat. */
static double select_rank(double *values, size_t count, size_t rank)
{
    uint64_t random = XXH3_64bits(values, count * sizeof *values);
    for (;;) {
        double pivot = values[wt_random_below(&random, count)];
        size_t passed = partition(values, count, pivot);
        if (rank < passed) {
            count = passed;
            continue;
        }
        if (!passed) { /* the pivot is the least value, and there may be many like it */
            passed = partition(values, count, nextafter(pivot, INFINITY));
            if (rank < passed)
                return pivot;
        }
        values += passed;
        count -= passed;
        rank -= passed;
    }
}

static size_t rank_of(double q, size_t count)
{
    return (size_t)fmin((double)(count - 1), floor(q * (double)count));
}

double wt_quantile(double *values, size_t count, double q)
{
    return count ? select_rank(values, count, rank_of(q, count)) : NAN;
}

double wt_median(GArray *values)
{
    return wt_quantile(WT_FIRST(values, double), wt_count(values), 0.5);
}

struct wt_percentiles wt_percentiles(GArray *values)
{
    struct wt_percentiles found = {wt_median(values), NAN, NAN, NAN, NAN};
    size_t count = wt_count(values);
    if (!count)
        return found;
    double *all = WT_FIRST(values, double), sum = 0;
    size_t r50 = rank_of(0.5, count), r90 = rank_of(0.9, count), r99 = rank_of(0.99, count);
    found.p90 = select_rank(all + r50, count - r50, r90 - r50);
    found.p99 = select_rank(all + r90, count - r90, r99 - r90);
    for (size_t i = r99; i < count; i++) {
        found.max = fmax(found.max, all[i]);
        sum += all[i];
    }
    found.worst_mean = sum / (double)(count - r99);
    return found;
}
