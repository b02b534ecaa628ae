#include "analysis/pace.h"

#include <string.h>

#include "analysis/base/quantile.h"
#include "format/units.h"

#define JITTER_NS WT_MS /* what any busy machine adds now and then */

void wt_pace_add(struct wt_pace *pace, uint64_t ns)
{
    pace->recent_ns[pace->count++ % WT_PACE_SPANS] = (double)ns;
    /* Fast loops need not sort as often. */
    uint64_t every = pace->median_ns < WT_MS / 10 && pace->count > WT_PACE_SPANS ? 4096 : 32;
    if (pace->count > 32 && pace->count % every)
        return;
    double sorted[WT_PACE_SPANS];
    size_t count = pace->count < WT_PACE_SPANS ? pace->count : WT_PACE_SPANS;
    memcpy(sorted, pace->recent_ns, count * sizeof *sorted);
    pace->median_ns = (uint64_t)wt_quantile(sorted, count, 0.5);
}

static uint64_t over_median(const struct wt_pace *pace, double times)
{
    double ns = (double)pace->median_ns * times, least = (double)pace->median_ns + JITTER_NS;
    ns = ns > least ? ns : least;
    return ns < 1e19 ? (uint64_t)ns : UINT64_MAX;
}

uint64_t wt_pace_outlier_ns(const struct wt_pace *pace, struct wt_threshold threshold)
{
    if (threshold.ns)
        return threshold.ns;
    uint64_t ns = over_median(pace, threshold.times_median),
             least_ns = pace->median_ns + threshold.least_late_ns;
    return pace->count < WT_PACE_WARM_UP ? UINT64_MAX : ns > least_ns ? ns : least_ns;
}

uint64_t wt_pace_slow_ns(const struct wt_pace *pace)
{
    return pace->count < WT_PACE_WARM_UP ? 0 : over_median(pace, 1.2);
}

uint64_t wt_pace_hang_ns(const struct wt_pace *pace)
{
    if (!pace->count)
        return 10 * WT_SECOND;
    uint64_t ns = over_median(pace, 20);
    return ns > WT_SECOND ? ns : WT_SECOND;
}
