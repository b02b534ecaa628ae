/* Where the drain's entries go: to the files or the flight recorder, and to the live view and the
 * metrics. */
#ifndef WT_LOADER_SINKS_SINKS_H
#define WT_LOADER_SINKS_SINKS_H

#include "loader/live/live.h"
#include "loader/metrics/metrics.h"
#include "loader/recorder/recorder.h"

struct wt_sinks {
    const struct wt_options *options;
    struct wt_file_facts facts;
    struct wt_file_set files;
    struct wt_recorder recorder;
    struct wt_live live;
    struct wt_metrics metrics;
    bool to_files, to_recorder;
    uint64_t start_ns;
};

/* From here on it keeps notes for the files to come. */
void wt_sinks_init(struct wt_sinks *sinks, const struct wt_options *options,
                   const struct wt_dictionary *dictionary, struct wt_exporter *exporter);

/* Makes the first files, from facts.first. These three return -1 once anything has failed. */
int wt_sinks_open(struct wt_sinks *sinks, uint64_t now_ns);
int wt_sinks_tick(struct wt_sinks *sinks, uint64_t now_ns);
int wt_sinks_close(struct wt_sinks *sinks, enum wt_end end, uint64_t now_ns);

void wt_sinks_put(struct wt_sinks *sinks, const struct wt_entry *given);
void wt_sinks_put_incident(struct wt_sinks *sinks, struct wt_incident incident, const char *reason,
                           ...) G_GNUC_PRINTF(3, 4);

/* Tells the user, and each .ctx. */
void wt_sinks_put_note(struct wt_sinks *sinks, uint64_t now_ns, const char *sentence, ...)
    G_GNUC_PRINTF(3, 4);

#endif
