/* The process that answers --metrics. It has none of the tracer's privileges or descriptors, and
 * the tracer never waits for it, nor reads what it could write. */
#ifndef WT_LOADER_METRICS_EXPORTER_H
#define WT_LOADER_METRICS_EXPORTER_H

#include <sys/types.h>

#include "loader/metrics/figures.h"

struct wt_exporter {
    pid_t pid;
    int lifeline; /* it ends when this closes */
    struct wt_board *board;
    uint64_t version;
};

/* Forks, so call it before there are threads or BPF objects. Says why on failure. */
int wt_exporter_start(struct wt_exporter *exporter, const char *address);
void wt_exporter_publish(struct wt_exporter *exporter, const struct wt_figures *figures);
void wt_exporter_stop(struct wt_exporter *exporter);

#endif
