#include "reader/study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reader/frames/summary.h"
#include "reader/output/say.h"
#include "reader/windows/summary.h"

struct wt_study *wt_study_read(struct wt_trace *trace, int detail)
{
    struct wt_study *study = wt_must(calloc(1, sizeof *study));
    study->trace = trace;
    if (wt_study_is_frames(study) ? wt_frame_stats_read(&study->frames, trace, detail)
                                  : wt_window_stats_read(&study->windows, trace, detail)) {
        wt_study_free(study);
        return NULL;
    }
    return study;
}

void wt_study_free(struct wt_study *study)
{
    if (!study)
        return;
    wt_window_stats_free(&study->windows);
    wt_frame_stats_free(&study->frames);
    free(study);
}

static const char *end_name(uint32_t end)
{
    static const char *const names[] = {
        [WT_END_NOT_YET] = "not_yet",         [WT_END_SIGNAL] = "signal",
        [WT_END_DURATION] = "duration",       [WT_END_TARGET_EXIT] = "target_exit",
        [WT_END_WRITE_ERROR] = "write_error", [WT_END_EXCERPT] = "excerpt",
    };
    return end < WT_COUNT_OF(names) ? names[end] : NULL;
}

static json_object *capture_facts(const struct wt_context *context)
{
#define PUT_TEXT_(field) wt_put(facts, #field, wt_text(capture->field, sizeof capture->field))
    const struct wt_ctx_capture *capture = &context->capture;
    json_object *facts = wt_object();
    PUT_TEXT_(source);
    PUT_TEXT_(comm);
    PUT_TEXT_(exe);
    PUT_TEXT_(kernel_release);
    PUT_TEXT_(tracer_version);
    wt_put_count(facts, "pid", capture->pid);
    wt_put_count(facts, "start_unix_s", capture->start_unix_ns / 1000000000);
    wt_put_count(facts, "ring_kib", capture->ring_kib);
    wt_put_count(facts, "slow_us", capture->slow_us);
    wt_put_count(facts, "fired", context->counts.fired);
    wt_put_count(facts, "context_lost", context->counts.context_lost);
    wt_put_text(facts, "end", end_name(context->counts.end));
    return facts;
}

json_object *wt_study_result(const struct wt_study *study)
{
    const struct wt_context *context = &study->trace->context;
    json_object *result = wt_object();
    wt_put_text(result, "file", study->trace->source.name);
    wt_put_text(result, "kind", wt_study_is_frames(study) ? "frames" : "windows");
    wt_put_number(result, "lost", context->present ? (double)context->counts.lost : NAN);
    wt_put(result, "capture", context->present ? capture_facts(context) : NULL);
    wt_put(result, "notes", wt_strings(&study->trace->notes));
    return result;
}

json_object *wt_summary(struct wt_study *study)
{
    json_object *summary = wt_study_result(study);
    if (wt_study_is_frames(study))
        wt_put_frame_summary(summary, &study->frames, study->trace);
    else
        wt_put_window_summary(summary, &study->windows, study->trace);
    return summary;
}

void wt_say_summary(FILE *out, json_object *summary)
{
    if (!strcmp(wt_get_text(summary, "kind"), "frames"))
        wt_say_frame_summary(out, summary);
    else
        wt_say_window_summary(out, summary);
    if (wt_get(summary, "capture"))
        wt_say(out, summary, "\nCaptured from {capture.comm} (pid {capture.pid}); {lost} lost.\n");
    if (wt_get_flag(summary, "lost"))
        wt_say(out, summary, "The figures lack those {kind}. Capture with a larger --ring-kib.\n");
}
