#include "reader/commands.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/requests/figures.h"
#include "format/printable.h"
#include "reader/diff/diff.h"
#include "reader/frames/csv.h"
#include "reader/frames/list.h"
#include "reader/frames/summary.h"
#include "reader/message.h"
#include "reader/output/file.h"
#include "reader/profile.h"
#include "reader/report/folder.h"
#include "reader/report/report.h"
#include "reader/requests/derive.h"
#include "reader/requests/list.h"
#include "reader/timeline/timeline.h"
#include "reader/why/verdict.h"
#include "reader/why/why.h"
#include "reader/windows/fields.h"
#include "reader/windows/summary.h"

/* One run of a command. The second of each pair is there only with a second file. */
struct job {
    const struct wt_options *options;
    FILE *out;
    struct wt_trace traces[2];
    struct wt_findings findings[2];
    struct wt_diff diff;
    char written[64]; /* what went into an output file, such as "12 windows" */
};

static int narrow_to_request(struct wt_trace *trace, uint64_t id)
{
    struct wt_run *run = &trace->run;
    const struct wt_ctx_request *request = wt_find_request(&run->evidence, id, UINT64_MAX);
    if (!request)
        return wt_fail(wt_map_count(&run->evidence.requests)
                           ? "%s has no request %" PRIu64 "; `wtrace requests` lists them"
                           : "%s has no .ctx that knows of request %" PRIu64
                             "; capture with this wtrace-bpf, or use --since and --until",
                       trace->source.name, id);
    wt_context_narrow(run, wt_request_range(request));
    run->request = wt_find_request(&run->evidence, id, UINT64_MAX);
    return 0;
}

static int open_trace(struct wt_trace *trace, const char *path, const struct wt_options *options)
{
    struct wt_range range;
    if (wt_trace_open(trace, path, options->command != WT_SUMMARY))
        return -1;
    trace->run.budget_ms = options->budget_ms;
    trace->run.windows.keeps_briefs = options->command == WT_REPORT;
    if (options->has_request)
        return narrow_to_request(trace, options->request);
    if (!wt_times_are_given(&options->times))
        return 0;
    if (wt_resolve_times(&options->times, &trace->run.evidence, trace->source.name, &range))
        return -1;
    wt_context_narrow(&trace->run, range);
    return 0;
}

static bool is_of_a_folder(const struct wt_options *options)
{
    return options->command == WT_REPORT && g_file_test(options->files[0], G_FILE_TEST_IS_DIR);
}

static int open_traces(struct job *job)
{
    if (is_of_a_folder(job->options))
        return 0;
    for (int i = 0; i < job->options->file_count; i++)
        if (open_trace(&job->traces[i], job->options->files[i], job->options))
            return -1;
    if (job->options->file_count == 2 && job->traces[0].run.kind != job->traces[1].run.kind)
        return wt_fail("cannot compare %s with %s: one holds windows and the other frames",
                       job->traces[0].source.name, job->traces[1].source.name);
    return 0;
}

/* Any pass over a .ctx can find it past a limit, and stops there. */
static bool is_refused(const struct job *job)
{
    return job->traces[0].is_refused || job->traces[1].is_refused;
}

static int analyse(struct job *job)
{
    for (int i = 0; i < job->options->file_count; i++) {
        if (wt_trace_read(&job->traces[i]))
            return -1;
        if (job->options->command == WT_WHY || job->options->command == WT_REPORT)
            wt_find_why(&job->findings[i], &job->traces[i].run);
        else
            wt_break_down(&job->findings[i].breakdown, &job->traces[i].run);
        if (is_refused(job))
            return -1;
    }
    if (job->options->file_count == 2)
        wt_compare(&job->diff, (const struct wt_run *[]){&job->traces[0].run, &job->traces[1].run},
                   (const struct wt_breakdown *[]){&job->findings[0].breakdown,
                                                   &job->findings[1].breakdown});
    return 0;
}

/* The commands return 0, or -1 after a message. A failed write shows when `out` is closed. */

static int finish_streaming(struct job *job, uint64_t count, const char *what)
{
    snprintf(job->written, sizeof job->written, "%" PRIu64 " %s", count, what);
    return ferror(job->out) ? 0 : wt_trace_finish(&job->traces[0]);
}

static int run_summary(struct job *job)
{
    struct wt_trace *trace = &job->traces[0];
    const struct wt_evidence *evidence = &trace->run.evidence;
    bool of_frames = wt_run_is_frames(&trace->run);
    if (job->options->output)
        return finish_streaming(
            job, (of_frames ? wt_write_events_csv : wt_write_windows_csv)(job->out, trace),
            of_frames ? "events" : "windows");
    if (wt_trace_read(trace))
        return -1;
    if (job->options->json) {
        wt_print_json(job->out,
                      of_frames ? wt_frame_summary(trace) : wt_window_summary(trace, true));
        return 0;
    }
    (of_frames ? wt_print_frame_summary : wt_print_window_summary)(job->out, trace);
    if (evidence->present)
        fprintf(job->out, "\nCaptured from %s (pid %u); %" PRIu64 " lost.\n",
                WT_PRINTABLE(evidence->capture.comm, SIZE_MAX), evidence->capture.pid,
                evidence->counts.lost);
    if (evidence->counts.lost)
        fprintf(job->out, "The figures lack those %s. Capture with a larger --ring-kib.\n",
                of_frames ? "frames" : "windows");
    char *gaps = wt_describe_gaps(evidence);
    if (gaps)
        fprintf(job->out, "%s\n", gaps);
    g_free(gaps);
    return 0;
}

static int run_why(struct job *job)
{
    if (analyse(job))
        return -1;
    if (job->options->json)
        wt_print_json(job->out, wt_why_json(&job->traces[0], &job->findings[0], SIZE_MAX));
    else
        wt_print_why(job->out, &job->findings[0]);
    return 0;
}

static enum wt_list_format list_format(const struct wt_options *options)
{
    return options->output ? WT_LIST_CSV : options->json ? WT_LIST_JSON : WT_LIST_TEXT;
}

static int run_requests(struct job *job)
{
    struct wt_trace *trace = &job->traces[0];
    if (wt_run_is_frames(&trace->run))
        return wt_fail("%s holds frames, not requests; `wtrace frames` lists those",
                       trace->source.name);
    if (!wt_map_count(&trace->run.evidence.requests) && wt_derive_requests(trace))
        return -1;
    snprintf(job->written, sizeof job->written, "%" PRIu64 " requests",
             wt_write_request_list(job->out, trace, list_format(job->options)));
    return 0;
}

static int run_frames(struct job *job)
{
    struct wt_trace *trace = &job->traces[0];
    if (!wt_run_is_frames(&trace->run))
        return wt_fail("%s holds decode windows, not frames; `wtrace FILE --csv OUT` lists those",
                       trace->source.name);
    if (!trace->run.evidence.present)
        wt_note(trace->notes, "%s has no .ctx beside it, so only its slow frames are known",
                trace->source.name);
    if (wt_trace_read(trace))
        return -1;
    snprintf(job->written, sizeof job->written, "%" PRIu64 " frames",
             wt_write_frame_list(job->out, trace, list_format(job->options)));
    return 0;
}

static int run_profile(struct job *job)
{
    const struct wt_breakdown *breakdown = &job->findings[0].breakdown;
    if (analyse(job))
        return -1;
    if (!breakdown->has_paths)
        return wt_fail("%s has no stacks along its critical paths; capture with this version of "
                       "wtrace-bpf, without --no-kernel",
                       job->traces[0].source.name);
    snprintf(job->written, sizeof job->written, "%" PRIu64 " stacks",
             wt_write_profile(job->out, &job->traces[0].run, breakdown, job->options->only_slow));
    return 0;
}

static int run_diff(struct job *job)
{
    if (analyse(job))
        return -1;
    double percent = job->options->fail_above;
    int status = isnan(percent) ? 0 : wt_diff_check(&job->diff, percent);
    if (!job->options->json) {
        wt_print_diff(job->out, job->traces, &job->diff);
        return status;
    }
    json_object *result = wt_diff_json(job->traces, &job->diff);
    if (!isnan(percent)) {
        json_object *check = wt_put_object(result, "check");
        wt_put_number(check, "fail_above", percent);
        wt_put_flag(check, "passed", !status);
    }
    wt_print_json(job->out, result);
    return status;
}

static int run_timeline(struct job *job)
{
    return finish_streaming(job, wt_write_timeline(job->out, &job->traces[0]), "trace events");
}

static int run_report(struct job *job)
{
    if (is_of_a_folder(job->options)) {
        int count = wt_write_folder_report(job->out, job->options);
        snprintf(job->written, sizeof job->written, "report of %d captures", count);
        return count < 0 ? -1 : 0;
    }
    if (analyse(job))
        return -1;
    wt_write_report(job->out, job->traces, job->findings,
                    job->options->file_count == 2 ? &job->diff : NULL);
    snprintf(job->written, sizeof job->written, "report");
    return 0;
}

static int run_command(struct job *job)
{
    static int (*const commands[])(struct job *) = {
        [WT_SUMMARY] = run_summary,   [WT_WHY] = run_why,         [WT_REQUESTS] = run_requests,
        [WT_FRAMES] = run_frames,     [WT_PROFILE] = run_profile, [WT_DIFF] = run_diff,
        [WT_TIMELINE] = run_timeline, [WT_REPORT] = run_report};
    int status = commands[job->options->command](job);
    return is_refused(job) ? -1 : status;
}

static int run_into_file(struct job *job)
{
    struct wt_file file;
    FILE *terminal = job->out;
    if (wt_file_open(&file, job->options->output, &job->traces[0], &job->traces[1]))
        return -1;
    job->out = file.out;
    if (wt_file_close(&file, run_command(job)))
        return -1;
    if (strcmp(job->options->output, "-") != 0)
        fprintf(terminal, "%s -> %s\n", job->written, WT_PRINTABLE(job->options->output, SIZE_MAX));
    return 0;
}

int wt_run_command(const struct wt_options *options, FILE *out)
{
    struct job job = {.options = options, .out = out};
    int status = open_traces(&job);
    if (!status)
        status = options->output ? run_into_file(&job) : run_command(&job);
    wt_diff_free(&job.diff);
    for (int i = 0; i < 2; i++) {
        wt_findings_free(&job.findings[i]);
        wt_trace_close(&job.traces[i]);
    }
    return status;
}
