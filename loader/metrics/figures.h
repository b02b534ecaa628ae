/* The metrics as plain numbers, which the tracer counts and the exporter shows. */
#ifndef WT_LOADER_METRICS_FIGURES_H
#define WT_LOADER_METRICS_FIGURES_H

#include <glib.h>

#include "bpf/shared.h"

/* The upper bounds of a histogram's buckets, in seconds. Four lie just above a display's beat. */
#define WT_BOUNDS                                                                                  \
    0.001, 0.0025, 0.005, 0.0075, 0.009, 0.0125, 0.018, 0.025, 0.035, 0.05, 0.075, 0.1, 0.25, 0.5, \
        1, 2.5, 5, 10, 30, 60
#define WT_N_BOUNDS (sizeof((double[]){WT_BOUNDS}) / sizeof(double))
#define WT_MAX_SERIES (2UL * WT_MAX_PROCESSES)

struct wt_histogram {
    double counts[WT_N_BOUNDS + 1]; /* each bucket's own */
    double sum;
};

/* Of all the processes with one command and unit. */
struct wt_target_series {
    char target[WT_NAME], unit[WT_UNIT];
    uint32_t kinds; /* a bit for each enum wt_trace_kind that it may have */
    double tokens, frames, lost, hangs;
    double cause_seconds[WT_N_CAUSES];
    struct wt_histogram first_token, inter_token, frame;
};

struct wt_figures {
    double incidents;
    uint32_t count;
    struct wt_target_series series[WT_MAX_SERIES];
};

/* In Prometheus's text format. The caller frees it. */
GString *wt_metrics_page(const struct wt_figures *figures);

#endif
