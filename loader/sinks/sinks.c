#include "loader/sinks/sinks.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "loader/message.h"

void wt_sinks_init(struct wt_sinks *sinks, const struct wt_options *options,
                   const struct wt_dictionary *dictionary, struct wt_exporter *exporter)
{
    sinks->options = sinks->live.options = options;
    sinks->facts.dictionary = dictionary;
    sinks->live.facts = sinks->metrics.facts = &sinks->facts;
    sinks->metrics.exporter = exporter;
}

int wt_sinks_open(struct wt_sinks *sinks, uint64_t now_ns)
{
    const struct wt_options *options = sinks->options;
    sinks->start_ns = sinks->live.start_ns = sinks->live.second_began_ns = now_ns;
    sinks->to_recorder = options->flight.on;
    sinks->to_files = options->output && !options->flight.on;
    if (sinks->to_recorder)
        wt_recorder_open(&sinks->recorder, options, &sinks->facts);
    return sinks->to_files
               ? wt_file_set_open(&sinks->files, options->output, &sinks->facts, NULL, now_ns)
               : 0;
}

void wt_sinks_put(struct wt_sinks *sinks, const struct wt_entry *given)
{
    struct wt_entry entry = *given;
    if (entry.loop < WT_MAX_LOOPS && entry.process == WT_ANY_PROCESS &&
        sinks->facts.of_loop[entry.loop].capture.trace_kind)
        entry.process = sinks->facts.of_loop[entry.loop].process;
    if (entry.kind == WT_ENTRY_LOOP)
        wt_file_facts_keep(&sinks->facts, &entry);
    if (sinks->to_recorder)
        wt_recorder_put(&sinks->recorder, &entry);
    if (sinks->to_files)
        wt_file_set_put(&sinks->files, &entry);
    if (sinks->options->live)
        wt_live_put(&sinks->live, &entry);
    if (sinks->metrics.exporter)
        wt_metrics_put(&sinks->metrics, &entry);
    if (entry.kind != WT_ENTRY_LOOP)
        wt_file_facts_keep(&sinks->facts, &entry);
}

static void show_progress(const struct wt_sinks *sinks, double seconds)
{
    struct wt_ctx_counts counts = wt_file_set_counts(&sinks->files);
    if (sinks->to_recorder)
        wt_progress("%.0f s: %u excerpts; SIGUSR1 makes one, Ctrl-C ends", seconds,
                    sinks->recorder.excerpts);
    else if (!sinks->to_files)
        wt_progress("%.0f s; Ctrl-C ends", seconds);
    else if (counts.fast)
        wt_progress("%.0f s: %" PRIu64 " written, %" PRIu64 " fast frames, %" PRIu64
                    " lost; Ctrl-C ends",
                    seconds, counts.written, counts.fast, counts.lost);
    else
        wt_progress("%.0f s: %" PRIu64 " written, %" PRIu64 " lost; Ctrl-C ends", seconds,
                    counts.written, counts.lost);
}

int wt_sinks_tick(struct wt_sinks *sinks, uint64_t now_ns)
{
    sinks->metrics.figures.incidents = sinks->recorder.excerpts;
    if (sinks->metrics.exporter)
        wt_metrics_tick(&sinks->metrics, now_ns);
    if (!sinks->options->live)
        show_progress(sinks, (double)(now_ns - sinks->start_ns) / 1e9);
    else if (wt_live_tick(&sinks->live, now_ns, false))
        return wt_fail("cannot write the live view: %s", strerror(errno));
    return sinks->to_recorder ? wt_recorder_tick(&sinks->recorder, now_ns)
                              : wt_file_set_flush(&sinks->files, now_ns);
}

int wt_sinks_close(struct wt_sinks *sinks, enum wt_end end, uint64_t now_ns)
{
    if (sinks->options->json && now_ns)
        wt_live_tick(&sinks->live, now_ns, true);
    wt_live_free(&sinks->live);
    int result = sinks->to_recorder ? wt_recorder_close(&sinks->recorder, now_ns)
                 : sinks->to_files  ? wt_file_set_close(&sinks->files, end, now_ns)
                                    : 0;
    sinks->to_recorder = sinks->to_files = false;
    return result;
}

void wt_sinks_put_incident(struct wt_sinks *sinks, struct wt_incident incident, const char *reason,
                           ...)
{
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(incident.reason, sizeof incident.reason, reason, arguments);
    va_end(arguments);
    wt_sinks_put(sinks, &(struct wt_entry){.kind = WT_ENTRY_INCIDENT,
                                           .loop = WT_NO_LOOP,
                                           .time_ns = incident.end_ns,
                                           .body = &incident});
}

void wt_sinks_put_note(struct wt_sinks *sinks, uint64_t now_ns, const char *sentence, ...)
{
    struct wt_ctx_note note = {.time_ns = now_ns};
    va_list arguments;
    va_start(arguments, sentence);
    vsnprintf(note.text, sizeof note.text, sentence, arguments);
    va_end(arguments);
    wt_inform("%s", note.text);
    struct wt_entry entry =
        wt_process_entry(WT_CTX_NOTE, WT_ANY_PROCESS, now_ns, &note, sizeof note);
    wt_sinks_put(sinks, &entry);
}
