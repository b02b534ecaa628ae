#include "reader/output/percentiles.h"

#include <math.h>

#include "reader/base/quantile.h"

#define LEAST_OCTAVE (-10) /* about a microsecond; the first bin also holds all below it */
#define BINS (56 * WT_BINS_AN_OCTAVE)

json_object *wt_put_percentiles(json_object *object, const char *path, struct wt_vec *ms)
{
    struct wt_percentiles found = wt_percentiles(ms);
    json_object *out = wt_put(object, path, wt_object());
    wt_put_number(out, "p50", found.p50);
    wt_put_number(out, "p90", found.p90);
    wt_put_number(out, "p99", found.p99);
    wt_put_number(out, "max", found.max);
    wt_put_number(out, "worst_1_percent", found.worst_mean);
    return out;
}

static double edge(int bin)
{
    return exp2((double)bin / WT_BINS_AN_OCTAVE + LEAST_OCTAVE);
}

json_object *wt_histogram(const struct wt_vec *ms)
{
    uint64_t counts[BINS] = {0};
    WT_EACH (const double, value, ms)
        counts[(int)fmin(fmax((log2(*value) - LEAST_OCTAVE) * WT_BINS_AN_OCTAVE, 0), BINS - 1)]++;
    json_object *bins = wt_array();
    for (int i = 0; i < BINS; i++) {
        if (!counts[i])
            continue;
        json_object *bin = wt_append_object(bins);
        wt_put_number(bin, "from", edge(i));
        wt_put_number(bin, "to", edge(i + 1));
        wt_put_count(bin, "count", counts[i]);
    }
    return bins;
}
