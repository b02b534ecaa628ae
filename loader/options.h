/* The command line. */
#ifndef WT_LOADER_OPTIONS_H
#define WT_LOADER_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "analysis/pace.h"
#include "format/ctx.h"

struct wt_flight_options {
    bool on, to_folder;
    uint64_t before_ns, after_ns, disk_bytes;
    uint32_t mib, most_excerpts; /* the second is 0 for no limit */
};

struct wt_options {
    const char *process; /* a pid or a name */
    char **command;
    const char *cgroup;
    char cgroup_name[WT_UNIT]; /* its last part */
    const char *metrics;       /* ADDRESS:PORT, or NULL */
    const char *output;
    const char *loop;     /* [LIBRARY:]FUNCTION, or NULL */
    uint64_t duration_ns; /* 0: no limit */
    uint64_t slow_us;
    uint64_t hang_ns; /* 0: from the recent median */
    uint32_t ring_kib;
    bool kernel, wait, all, list, live, json, verbose;
    struct wt_threshold threshold;
    struct wt_flight_options flight;
};

static inline bool wt_watches_many(const struct wt_options *options)
{
    return options->all || options->cgroup;
}

/* Exits after --help, --version or wrong usage. */
struct wt_options wt_options_parse(int argc, char **argv);

#endif
