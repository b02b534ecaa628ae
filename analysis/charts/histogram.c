#include "analysis/charts/histogram.h"

#include <math.h>

#define BINS_AN_OCTAVE 12
#define LEAST_OCTAVE (-10) /* about a microsecond; the first bin also holds all below it */
#define BINS (56 * BINS_AN_OCTAVE)

static double edge(int bin)
{
    return exp2((double)bin / BINS_AN_OCTAVE + LEAST_OCTAVE);
}

static GArray *lengths_in_trace(const struct wt_run *run)
{
    GArray *ms = NULL;
    WT_EACH (const struct wt_frame_time, frame, run->frames.times)
        WT_ADD(&ms, double) = (double)frame->duration_us / 1e3;
    if (wt_run_is_frames(run))
        return ms;
    wt_copy_decode_totals(wt_array_extend(&ms, sizeof(double), run->windows.decode.windows + 1),
                          &run->windows, NULL);
    wt_array_truncate(ms, run->windows.decode.windows);
    return ms;
}

GArray *wt_histogram(const struct wt_run *run)
{
    GArray *in_trace = run->evidence.frame_ms ? NULL : lengths_in_trace(run), *bins = NULL;
    const GArray *ms = run->evidence.frame_ms ? run->evidence.frame_ms : in_trace;
    uint64_t counts[BINS] = {0};
    WT_EACH (const double, value, ms)
        counts[(int)fmin(fmax((log2(*value) - LEAST_OCTAVE) * BINS_AN_OCTAVE, 0), BINS - 1)]++;
    for (int i = 0; i < BINS; i++)
        if (counts[i])
            WT_ADD(&bins, struct wt_bin) = (struct wt_bin){edge(i), edge(i + 1), counts[i]};
    wt_array_free(&in_trace);
    return bins;
}
