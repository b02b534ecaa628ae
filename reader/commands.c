#include "reader/commands.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reader/base/message.h"
#include "reader/diff/diff.h"
#include "reader/frames/csv.h"
#include "reader/output/file.h"
#include "reader/report/report.h"
#include "reader/text.h"
#include "reader/timeline/timeline.h"
#include "reader/why/why.h"
#include "reader/windows/fields.h"

/* One run of a command. The second of each pair is there only with a second file. */
struct job {
    const struct wt_options *options;
    FILE *out;
    struct wt_trace traces[2];
    struct wt_study *studies[2];
    struct wt_division divisions[2];
};

static int open_traces(struct job *job)
{
    for (int i = 0; i < job->options->file_count; i++)
        if (wt_trace_open(&job->traces[i], job->options->files[i]))
            return -1;
    if (job->options->file_count == 2 && job->traces[0].kind != job->traces[1].kind)
        return wt_fail("cannot compare %s with %s: one holds windows and the other frames",
                       job->traces[0].source.name, job->traces[1].source.name);
    return 0;
}

static int study_traces(struct job *job)
{
    for (int i = 0; i < job->options->file_count; i++) {
        job->studies[i] = wt_study_read(&job->traces[i], job->options->command != WT_SUMMARY);
        if (!job->studies[i])
            return -1;
        if (job->options->command != WT_SUMMARY)
            wt_divide(&job->divisions[i], job->studies[i]);
    }
    return 0;
}

/* Prints the result, and frees it. */
static void print(const struct job *job, json_object *result, void (*say)(FILE *, json_object *))
{
    if (job->options->json)
        fprintf(job->out, "%s\n",
                wt_json_text(result, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
    else
        say(job->out, result);
    json_object_put(result);
}

static int run_diff(struct job *job)
{
    json_object *diff = wt_diff(job->studies, job->divisions);
    int status =
        isnan(job->options->fail_above) ? 0 : wt_diff_check(diff, job->options->fail_above);
    print(job, diff, wt_say_diff);
    return status;
}

static int run_printing(struct job *job)
{
    if (study_traces(job))
        return -1;
    if (job->options->command == WT_DIFF)
        return run_diff(job);
    if (job->options->command == WT_WHY)
        print(job, wt_why(job->studies[0], &job->divisions[0]), wt_say_why);
    else
        print(job, wt_summary(job->studies[0]), wt_say_summary);
    return 0;
}

/* Returns 0 or -1, and says in `what` what it wrote. A failed write shows when `out` is closed. */
static int write_output(struct job *job, FILE *out, char *what, size_t size)
{
    struct wt_trace *trace = &job->traces[0];
    if (job->options->command == WT_REPORT) {
        if (study_traces(job))
            return -1;
        wt_write_report(out, job->studies, job->divisions, job->options->file_count);
        snprintf(what, size, "report");
        return 0;
    }
    if (job->options->command == WT_TIMELINE)
        snprintf(what, size, "%" PRIu64 " trace events", wt_write_timeline(out, trace));
    else if (trace->kind == WT_TRACE_WINDOWS)
        snprintf(what, size, "%" PRIu64 " windows", wt_write_windows_csv(out, trace));
    else
        snprintf(what, size, "%" PRIu64 " events", wt_write_events_csv(out, trace));
    return ferror(out) ? 0 : wt_trace_finish(trace);
}

static int run_writing(struct job *job)
{
    struct wt_file file;
    char what[64];
    if (wt_file_open(&file, job->options->output, &job->traces[0], &job->traces[1]) ||
        wt_file_close(&file, write_output(job, file.out, what, sizeof what)))
        return -1;
    if (strcmp(job->options->output, "-") != 0)
        fprintf(job->out, "%s -> %s\n", what, WT_PRINTABLE(job->options->output, SIZE_MAX));
    return 0;
}

int wt_run(const struct wt_options *options, FILE *out)
{
    struct job job = {.options = options, .out = out};
    int status = open_traces(&job);
    if (!status)
        status = options->output ? run_writing(&job) : run_printing(&job);
    for (int i = 0; i < 2; i++) {
        wt_division_free(&job.divisions[i]);
        wt_study_free(job.studies[i]);
        wt_trace_close(&job.traces[i]);
    }
    return status;
}
