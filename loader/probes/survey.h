/* Finds what can be traced among a process's binaries. Each file is examined once. */
#ifndef WT_LOADER_SURVEY_H
#define WT_LOADER_SURVEY_H

#include "loader/probes/source.h"
#include "loader/process/family.h"

#define WT_MAX_FINDS 16

struct wt_file_id {
    uint64_t dev, ino;
};

struct wt_find {
    const struct wt_source *source;
    struct wt_probes probes;
    struct wt_file_id id;
    int fd;
    char path[256];
};

struct wt_survey {
    struct wt_find finds[WT_MAX_FINDS]; /* only ever added to, until wt_survey_forget() */
    size_t count;
    char refusal[512]; /* why a binary that looked traceable is not */
    bool has_vulkan;
    bool has_launcher;  /* a program that is known to run its models in children */
    int unopened_error; /* of a binary that could not be looked at */
};

/* Adds what the process has mapped since the last scan. -1 with errno if its maps are closed. */
int wt_survey_scan(struct wt_survey *survey, pid_t thread, const struct wt_options *options);

/* The same, and the files that it had mapped but has let go of, also by ending. */
void wt_survey_take_news(struct wt_survey *survey, const struct wt_news *news,
                         const struct wt_options *options);

/* Whether a file has been examined, had nothing, and has not changed since. */
bool wt_is_plain_file(pid_t pid, const struct wt_mapped *file);

/* Whether it has the SDK's probes, or the function of --loop. */
bool wt_survey_has_own_probes(const struct wt_survey *survey);

/* Drops the finds, to go on with another process. */
void wt_survey_forget(struct wt_survey *survey);

/* Whether a find can give windows or frames by itself. */
bool wt_survey_has_loop(const struct wt_survey *survey);

/* NULL unless the options ask for something. The caller frees it. */
char *wt_explain_absence(const struct wt_options *options);

#endif
