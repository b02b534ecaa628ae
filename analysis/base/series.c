#include "analysis/base/series.h"

static void merge(struct wt_bucket *into, const struct wt_bucket *next)
{
    into->count += next->count;
    for (size_t i = 0; i < WT_SERIES_VALUES; i++)
        into->sum[i] += next->sum[i];
}

static void halve(struct wt_series *series)
{
    struct wt_bucket *buckets = WT_FIRST(series->buckets, struct wt_bucket);
    series->doublings++;
    for (size_t i = 0; i < WT_SERIES_BUCKETS / 2; i++) {
        buckets[i] = buckets[2 * i];
        merge(&buckets[i], &buckets[2 * i + 1]);
    }
    wt_array_truncate(series->buckets, WT_SERIES_BUCKETS / 2);
}

void wt_series_add(struct wt_series *series, const double *values, size_t value_count)
{
    size_t count = wt_count(series->buckets);
    struct wt_bucket *last = count ? &WT_AT(series->buckets, struct wt_bucket, count - 1) : NULL;
    if (!last || last->count >= 1ULL << series->doublings) {
        if (count == WT_SERIES_BUCKETS)
            halve(series);
        last = &WT_ADD(&series->buckets, struct wt_bucket);
        *last = (struct wt_bucket){0};
    }
    last->count++;
    for (size_t i = 0; i < value_count; i++)
        last->sum[i] += values[i];
}
