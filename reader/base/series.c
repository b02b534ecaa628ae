#include "reader/base/series.h"

#include <string.h>

static void merge(struct wt_bucket *into, const struct wt_bucket *next)
{
    into->count += next->count;
    if (next->longest_ms > into->longest_ms) {
        into->longest_ms = next->longest_ms;
        into->longest = next->longest;
    }
    for (size_t i = 0; i < WT_SERIES_VALUES; i++)
        into->sum[i] += next->sum[i];
}

static void halve(struct wt_series *series)
{
    struct wt_bucket *buckets = series->buckets.items;
    series->buckets.count /= 2;
    series->doublings++;
    for (size_t i = 0; i < series->buckets.count; i++) {
        buckets[i] = buckets[2 * i];
        merge(&buckets[i], &buckets[2 * i + 1]);
    }
}

void wt_series_add(struct wt_series *series, uint64_t number, double ms, const double *values,
                   size_t value_count)
{
    struct wt_bucket one = {1, number, number, ms, {0}}, *buckets = series->buckets.items;
    memcpy(one.sum, values, value_count * sizeof *values);
    size_t count = series->buckets.count;
    if (count && buckets[count - 1].count < 1ULL << series->doublings) {
        merge(&buckets[count - 1], &one);
        return;
    }
    if (count == WT_SERIES_BUCKETS)
        halve(series);
    WT_ADD(&series->buckets, struct wt_bucket) = one;
}
