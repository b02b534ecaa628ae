/* The command line of `wtrace`. */
#ifndef WT_READER_OPTIONS_H
#define WT_READER_OPTIONS_H

#include "reader/times.h"

enum wt_command {
    WT_SUMMARY,
    WT_WHY,
    WT_REQUESTS,
    WT_FRAMES,
    WT_PROFILE,
    WT_DIFF,
    WT_TIMELINE,
    WT_REPORT
};

struct wt_options {
    enum wt_command command;
    int file_count;
    const char *files[2];
    const char *output; /* -o or --csv */
    bool json, only_slow, has_request;
    uint64_t request;
    double fail_above; /* NaN if not given */
    double budget_ms;  /* 0 if not given */
    struct wt_times times;
};

/* Exits with 0 after --help or --version, and with 2 on wrong usage. */
struct wt_options wt_parse_options(int argc, char **argv);

#endif
