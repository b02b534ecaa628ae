/* wtrace-bpf: find the target, capture it, and say how that went. */
#include <sched.h>
#include <string.h>
#include <sys/resource.h>

#include "loader/capture.h"
#include "loader/find.h"
#include "loader/probes/programs.h"
#include "loader/process/caller.h"
#include "loader/recorder/store.h"
#include "loader/signals.h"
#include "loader/sinks/trace_file.h"

/* We hold some descriptors for each CPU and one for each of the target's libraries. */
static void raise_file_limit(void)
{
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static int trace(const struct wt_options *options, struct wt_exporter *exporter)
{
    struct wt_launch started, *launch = options->command ? &started : NULL;
    bool stdout_taken = options->output && !strcmp(options->output, "-");
    /* A command should not be started, nor a recorder run for days, only to fail on its output. */
    if (wt_programs_check(options->verbose) || wt_caller_find() ||
        (options->flight.to_folder ? wt_store_check(options)
                                   : options->output && wt_trace_file_check(options->output)) ||
        (exporter && wt_exporter_start(exporter, options->metrics)) ||
        (launch && wt_launch_start(launch, options->command, stdout_taken)))
        return -1;
    /* Only now, so that the command inherits none of this. */
    wt_signals_catch();
    raise_file_limit();
    /* When we wake, we then take no CPU from the target at once; our share stays the same. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    struct wt_family family = {0};
    enum wt_end end = WT_END_NOT_YET;
    int result = launch                     ? wt_find_launched(options, launch, &family)
                 : wt_watches_many(options) ? wt_find_all(options, &family)
                                            : wt_find_running(options, &family);
    if (!result)
        result = wt_capture_run(options, &family, launch, exporter, &end);
    if (launch)
        result |= wt_launch_finish(launch, end != WT_END_TARGET_EXIT);
    wt_family_close(&family);
    return result;
}

int main(int argc, char **argv)
{
    struct wt_options options = wt_options_parse(argc, argv);
    struct wt_exporter exporter = {0};
    int result = options.list ? wt_list_traceable(&options)
                              : trace(&options, options.metrics ? &exporter : NULL);
    wt_exporter_stop(&exporter);
    return result ? 1 : 0;
}
