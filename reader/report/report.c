#include "reader/report/report.h"

#include <math.h>
#include <string.h>

#include "reader/diff/diff.h"
#include "reader/output/percentiles.h"
#include "reader/why/why.h"

#define LISTED_SLOW 12

/* The page's files, as strings. The build gives the assembler their folder. */
#define EMBED(name, files)                                                        \
    __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection\n"); \
    extern const char name[] __attribute__((visibility("hidden")))
#define FILE_(path) ".incbin \"" path "\"\n"

EMBED(wt_page_html, FILE_("page.html"));
EMBED(wt_page_css, FILE_("page.css"));
EMBED(wt_page_script, FILE_("dom.js") FILE_("charts.js") FILE_("run.js") FILE_("page.js"));

static json_object *rounded(double value)
{
    return wt_number(round(value * 1e4) / 1e4);
}

/* The mean of one value in each bucket; NULL if it is 0 throughout. */
static json_object *means(const struct wt_series *series, int value)
{
    json_object *row = wt_array();
    double sum = 0;
    WT_EACH (const struct wt_bucket, bucket, &series->buckets) {
        wt_append(row, rounded(bucket->sum[value] / (double)bucket->count));
        sum += bucket->sum[value];
    }
    if (sum > 0)
        return row;
    json_object_put(row);
    return NULL;
}

static void add_layer(json_object *chart, const char *name, const struct wt_series *series,
                      int value)
{
    json_object *values = means(series, value);
    if (!values)
        return;
    json_object *layer = wt_append_object(wt_get(chart, "layers"));
    wt_put_text(layer, "name", name);
    wt_put(layer, "values", values);
}

static json_object *chart_of(const struct wt_series *series)
{
    json_object *chart = wt_object(), *buckets = wt_put(chart, "buckets", wt_array());
    WT_EACH (const struct wt_bucket, bucket, &series->buckets) {
        json_object *row = wt_append_object(buckets);
        wt_put_count(row, "first", bucket->first);
        wt_put_count(row, "count", bucket->count);
        wt_put_count(row, "longest", bucket->longest);
        wt_put(row, "longest_ms", rounded(bucket->longest_ms));
    }
    wt_put(chart, "layers", wt_array());
    return chart;
}

static void put_window_charts(json_object *run, const struct wt_window_stats *stats)
{
    json_object *chart = wt_put(run, "by_phase", chart_of(&stats->series));
    for (int phase = 0; phase <= WTRACE_OTHER; phase++)
        add_layer(chart, wt_phase_names[phase], &stats->series, phase);
    wt_put(run, "moves", means(&stats->series, WT_VALUE_MOVES));
    wt_put(run, "file_reads", means(&stats->series, WT_VALUE_FILE_READS));
    json_object *points = wt_put(run, "after_moves", wt_array());
    for (int i = 0; i < WT_MOVE_BINS; i++) {
        const struct wt_after_moves *bin = &stats->after_moves[i];
        if (bin->windows == 0)
            continue;
        json_object *point = wt_append_object(points);
        wt_put_number(point, "windows", bin->windows);
        wt_put(point, "moves", rounded(bin->moves / bin->windows));
        wt_put(point, "file_reads", rounded(bin->file_reads / bin->windows));
    }
    wt_put(run, "histogram", wt_histogram(&stats->totals));
}

static json_object *frame_histogram(const struct wt_study *study)
{
    if (study->trace->context.frame_ms.count)
        return wt_histogram(&study->trace->context.frame_ms);
    struct wt_vec ms = {0};
    WT_EACH (const struct wt_frame_time, frame, &study->frames.times)
        WT_ADD(&ms, double) = (double)frame->duration_us / 1e3;
    json_object *bins = wt_histogram(&ms);
    wt_vec_free(&ms);
    return bins;
}

static void put_run(json_object *run, struct wt_study *study, const struct wt_division *division)
{
    json_object *summary = wt_put(run, "summary", wt_summary(study));
    json_object *why = wt_put(run, "why", wt_why(study, division));
    wt_keep_largest(wt_get(why, "slow"), "ms", LISTED_SLOW);
    if (wt_study_is_frames(study)) {
        wt_put(run, "histogram", frame_histogram(study));
    } else {
        json_object_object_del(summary, "by_request");
        put_window_charts(run, &study->windows);
    }
    if (!division->has_kernel && !wt_study_is_frames(study))
        return;
    json_object *chart = wt_put(run, "by_cause", chart_of(&division->series));
    for (enum wt_cause cause = 0; cause < WT_N_CAUSES; cause++)
        add_layer(chart, wt_cause_name(cause), &division->series, (int)cause);
}

/* Without a <, nothing in the data can end its script element. */
static void write_data(FILE *out, json_object *data)
{
    for (const char *c = wt_json_text(data, JSON_C_TO_STRING_PLAIN); *c; c++) {
        if (*c == '<')
            fputs("\\u003c", out);
        else
            fputc(*c, out);
    }
}

/* Writes the page up to a marker, and returns what follows that. */
static const char *write_until(FILE *out, const char *page, const char *marker)
{
    const char *at = strstr(page, marker);
    fwrite(page, 1, (size_t)(at - page), out);
    return at + strlen(marker);
}

void wt_write_report(FILE *out, struct wt_study *const *studies,
                     const struct wt_division *divisions, int count)
{
    json_object *data = wt_object(), *runs = wt_put(data, "runs", wt_array());
    wt_put_text(data, "version", WTRACE_VERSION);
    for (int i = 0; i < count; i++)
        put_run(wt_append_object(runs), studies[i], &divisions[i]);
    wt_put(data, "diff", count == 2 ? wt_diff(studies, divisions) : NULL);

    const char *page = write_until(out, wt_page_html, "/* style */");
    fputs(wt_page_css, out);
    page = write_until(out, page, "\"data goes here\"");
    write_data(out, data);
    page = write_until(out, page, "/* script */");
    fputs(wt_page_script, out);
    fputs(page, out);
    json_object_put(data);
}
