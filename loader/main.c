/* wtrace-bpf: find the target, capture it, and say how that went. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "loader/capture.h"
#include "loader/find.h"
#include "loader/output/out_file.h"
#include "loader/say.h"
#include "loader/signals.h"

/* A command should not be started, nor a flight recorder run for days, only to fail on this. */
static int check_output(const char *path)
{
    int special = path ? wt_out_file_check(path) : 1;
    if (special)
        return special < 0 ? -1 : 0;
    char *copy = wt_need(strdup(path));
    int result = faccessat(AT_FDCWD, dirname(copy), W_OK | X_OK, AT_EACCESS)
                     ? wt_fail("cannot create %s: %s", path, strerror(errno))
                     : 0;
    free(copy);
    return result;
}

/* We hold some descriptors for each CPU and one for each of the target's libraries. */
static void raise_file_limit(void)
{
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static int trace(const struct wt_options *options, struct wt_survey *survey)
{
    struct wt_launch started, *launch = options->command ? &started : NULL;
    bool stdout_taken = options->output && !strcmp(options->output, "-");
    if (wt_programs_check(options->verbose) || check_output(options->output) ||
        (launch && wt_launch_start(launch, options->command, stdout_taken)))
        return -1;
    /* Only now, so that the command inherits neither. */
    wt_signals_catch();
    raise_file_limit();

    struct wt_target target = {.pidfd = -1};
    enum wt_end end = WT_END_NOT_YET;
    int result = launch ? wt_find_launched(launch, &target, survey)
                        : wt_find_running(options->process, options->wait, &target, survey);
    if (!result)
        result = wt_capture_run(options, &target, survey, launch, &end);
    if (launch)
        result |= wt_launch_finish(launch, end != WT_END_TARGET_EXIT);
    wt_target_close(&target);
    return result;
}

int main(int argc, char **argv)
{
    static struct wt_survey survey;
    struct wt_options options = wt_options_parse(argc, argv);
    int result = options.list ? wt_list_traceable(&survey) : trace(&options, &survey);
    wt_survey_free(&survey);
    return result ? 1 : 0;
}
