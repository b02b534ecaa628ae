/* The command line. */
#ifndef WT_LOADER_OPTIONS_H
#define WT_LOADER_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "analysis/pace.h"

struct wt_flight_options {
    bool on;
    uint64_t before_ns, after_ns;
    uint32_t mib, most_excerpts;
};

struct wt_options {
    const char *process; /* a pid or a name */
    char **command;
    const char *output;
    const char *loop;     /* [LIBRARY:]FUNCTION, or NULL */
    uint64_t duration_ns; /* 0: no limit */
    uint64_t slow_us;
    uint64_t hang_ns; /* 0: from the recent median */
    uint32_t ring_kib;
    bool kernel, wait, list, live, verbose;
    struct wt_threshold threshold;
    struct wt_flight_options flight;
};

/* Exits after --help, --version or wrong usage. */
struct wt_options wt_options_parse(int argc, char **argv);

#endif
