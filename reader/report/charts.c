#include "reader/report/charts.h"

#include <math.h>

#define BINS_AN_OCTAVE 12
#define LEAST_OCTAVE (-10) /* about a microsecond; the first bin also holds all below it */
#define BINS (56 * BINS_AN_OCTAVE)

static json_object *rounded(double value)
{
    return wt_number(round(value * 1e4) / 1e4);
}

/* The mean of one value in each bucket; NULL if it is 0 throughout. */
static json_object *means(const struct wt_series *series, int value)
{
    json_object *row = json_object_new_array();
    double sum = 0;
    WT_EACH (const struct wt_bucket, bucket, series->buckets) {
        json_object_array_add(row, rounded(bucket->sum[value] / (double)bucket->count));
        sum += bucket->sum[value];
    }
    if (sum > 0)
        return row;
    json_object_put(row);
    return NULL;
}

static void add_layer(json_object *layers, const char *name, const struct wt_series *series,
                      int value)
{
    json_object *values = means(series, value);
    if (!values)
        return;
    json_object *layer = wt_append_object(layers);
    wt_put_text(layer, "name", name);
    wt_put(layer, "values", values);
}

/* Returns its array of layers. */
static json_object *put_chart(json_object *run, const char *key, const struct wt_series *series)
{
    json_object *chart = wt_put_object(run, key), *buckets = wt_put_array(chart, "buckets");
    WT_EACH (const struct wt_bucket, bucket, series->buckets) {
        json_object *row = wt_append_object(buckets);
        wt_put_count(row, "first", bucket->first);
        wt_put_count(row, "count", bucket->count);
        wt_put_count(row, "longest", bucket->longest);
        wt_put(row, "longest_ms", rounded(bucket->longest_ms));
    }
    return wt_put_array(chart, "layers");
}

static void put_window_charts(json_object *run, const struct wt_window_stats *stats)
{
    json_object *layers = put_chart(run, "by_phase", &stats->series);
    for (int phase = 0; phase <= WTRACE_OTHER; phase++)
        add_layer(layers, wt_phase_names[phase], &stats->series, phase);
    wt_put(run, "moves", means(&stats->series, WT_VALUE_MOVES));
    wt_put(run, "file_reads", means(&stats->series, WT_VALUE_FILE_READS));
    json_object *points = wt_put_array(run, "after_moves");
    for (int i = 0; i < WT_MOVE_BINS; i++) {
        const struct wt_after_moves *bin = &stats->after_moves[i];
        if (bin->windows == 0)
            continue;
        json_object *point = wt_append_object(points);
        wt_put_number(point, "windows", bin->windows);
        wt_put(point, "moves", rounded(bin->moves / bin->windows));
        wt_put(point, "file_reads", rounded(bin->file_reads / bin->windows));
    }
}

static double edge(int bin)
{
    return exp2((double)bin / BINS_AN_OCTAVE + LEAST_OCTAVE);
}

/* {from, to, count} for the bins that hold anything. */
static void put_histogram(json_object *bins, const GArray *ms)
{
    uint64_t counts[BINS] = {0};
    WT_EACH (const double, value, ms)
        counts[(int)fmin(fmax((log2(*value) - LEAST_OCTAVE) * BINS_AN_OCTAVE, 0), BINS - 1)]++;
    for (int i = 0; i < BINS; i++) {
        if (!counts[i])
            continue;
        json_object *bin = wt_append_object(bins);
        wt_put_number(bin, "from", edge(i));
        wt_put_number(bin, "to", edge(i + 1));
        wt_put_count(bin, "count", counts[i]);
    }
}

void wt_put_charts(json_object *object, const struct wt_run *run,
                   const struct wt_breakdown *breakdown)
{
    GArray *ms = NULL;
    if (wt_run_is_frames(run)) {
        WT_EACH (const struct wt_frame_time, frame, run->frames.times)
            WT_ADD(&ms, double) = (double)frame->duration_us / 1e3;
    } else {
        put_window_charts(object, &run->windows);
        wt_copy_decode_totals(wt_array_extend(&ms, sizeof(double), run->windows.decode.windows + 1),
                              &run->windows, NULL);
        wt_array_truncate(ms, run->windows.decode.windows);
    }
    put_histogram(wt_put_array(object, "histogram"),
                  run->evidence.frame_ms ? run->evidence.frame_ms : ms);
    wt_array_free(&ms);
    if (!breakdown->has_kernel && !wt_run_is_frames(run))
        return;
    json_object *layers = put_chart(object, "by_cause", &breakdown->series);
    for (uint32_t cause = 0; cause < WT_MAX_CAUSES; cause++)
        add_layer(layers, wt_cause(cause)->name, &breakdown->series, (int)cause);
}
