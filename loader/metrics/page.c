/* The metrics in Prometheus's text format. */
#include <stddef.h>

#include "format/printable.h"
#include "loader/metrics/figures.h"

#define WINDOWS (1U << WT_TRACE_WINDOWS)
#define FRAMES (1U << WT_TRACE_ROWS)

enum shape {
    COUNTER,
    BY_CAUSE,
    HISTOGRAM
};

static const struct metric {
    const char *name;
    enum shape shape;
    uint32_t kinds;
    size_t offset;
    const char *help;
} metrics[] = {
#define AT(member) offsetof(struct wt_target_series, member)
    {"wtrace_tokens_total", COUNTER, WINDOWS, AT(tokens), "Tokens generated."},
    {"wtrace_frames_total", COUNTER, FRAMES, AT(frames), "Frames ended."},
    {"wtrace_lost_total", COUNTER, WINDOWS | FRAMES, AT(lost),
     "Windows and frames that the tracer lost."},
    {"wtrace_hangs_total", COUNTER, WINDOWS | FRAMES, AT(hangs),
     "Windows, frames and prompts that were open for far too long."},
    {"wtrace_cause_seconds_total", BY_CAUSE, WINDOWS | FRAMES, AT(cause_seconds),
     "Decode time or frame time, by what it went to."},
    {"wtrace_time_to_first_token_seconds", HISTOGRAM, WINDOWS, AT(first_token),
     "From a request's arrival to its first token."},
    {"wtrace_inter_token_seconds", HISTOGRAM, WINDOWS, AT(inter_token),
     "From one token of a request to its next."},
    {"wtrace_frame_seconds", HISTOGRAM, FRAMES, AT(frame),
     "From one frame's end to the next one's."},
};

static void add_label(GString *labels, const char *name, const char *value)
{
    g_string_append_printf(labels, "%s%s=\"", labels->len ? "," : "", name);
    for (const char *at = WT_PRINTABLE(value, SIZE_MAX); *at; at++)
        g_string_append_printf(labels, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    g_string_append_c(labels, '"');
}

static void add_histogram(GString *page, const char *name, const char *labels,
                          const struct wt_histogram *histogram)
{
    static const double bounds[] = {WT_BOUNDS};
    double count = 0;
    for (size_t i = 0; i < WT_N_BOUNDS; i++)
        g_string_append_printf(page, "%s_bucket{%s,le=\"%g\"} %.0f\n", name, labels, bounds[i],
                               count += histogram->counts[i]);
    count += histogram->counts[WT_N_BOUNDS];
    g_string_append_printf(page, "%s_bucket{%s,le=\"+Inf\"} %.0f\n", name, labels, count);
    g_string_append_printf(page, "%s_sum{%s} %.6f\n", name, labels, histogram->sum);
    g_string_append_printf(page, "%s_count{%s} %.0f\n", name, labels, count);
}

static void add_series(GString *page, const struct metric *metric,
                       const struct wt_target_series *series)
{
    const void *value = (const char *)series + metric->offset;
    GString *labels = g_string_new(NULL);
    add_label(labels, "target", series->target);
    add_label(labels, "unit", series->unit);
    if (metric->shape == COUNTER)
        g_string_append_printf(page, "%s{%s} %.0f\n", metric->name, labels->str,
                               *(const double *)value);
    else if (metric->shape == HISTOGRAM)
        add_histogram(page, metric->name, labels->str, value);
    for (uint32_t cause = 0; metric->shape == BY_CAUSE && cause < WT_N_CAUSES; cause++)
        g_string_append_printf(page, "%s{%s,cause=\"%s\"} %.6f\n", metric->name, labels->str,
                               wt_cause(cause)->name, ((const double *)value)[cause]);
    g_string_free(labels, TRUE);
}

GString *wt_metrics_page(const struct wt_figures *figures)
{
    GString *page = g_string_new(NULL);
    for (const struct metric *metric = metrics; metric < metrics + G_N_ELEMENTS(metrics);
         metric++) {
        g_string_append_printf(page, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help,
                               metric->name, metric->shape == HISTOGRAM ? "histogram" : "counter");
        for (uint32_t i = 0; i < figures->count; i++)
            if (figures->series[i].kinds & metric->kinds)
                add_series(page, metric, &figures->series[i]);
    }
    g_string_append_printf(page,
                           "# HELP wtrace_incidents_total Excerpts written, of all targets.\n"
                           "# TYPE wtrace_incidents_total counter\nwtrace_incidents_total %.0f\n",
                           figures->incidents);
    return page;
}
