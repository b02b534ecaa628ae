/* The sink that counts the metrics. A series lasts as long as a process of its name does, and for a
 * moment more, so that it carries on across a restart. */
#ifndef WT_LOADER_METRICS_METRICS_H
#define WT_LOADER_METRICS_METRICS_H

#include "loader/metrics/exporter.h"
#include "loader/sinks/file_set.h"

struct wt_metrics {
    struct wt_exporter *exporter; /* NULL without --metrics */
    const struct wt_file_facts *facts;
    struct wt_figures figures;
    uint64_t seen_ns[WT_MAX_SERIES]; /* when each last had a process */
};

void wt_metrics_put(struct wt_metrics *metrics, const struct wt_entry *entry);
void wt_metrics_tick(struct wt_metrics *metrics, uint64_t now_ns);

#endif
