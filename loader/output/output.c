#include "loader/output/output.h"

#include <inttypes.h>

#include "loader/say.h"

static void put(void *receiver, const struct wt_entry *entry)
{
    struct wt_output *output = receiver;
    if (output->is_open && output->options->flight.on)
        wt_recorder_put(&output->recorder, entry);
    else if (output->is_open)
        wt_file_set_put(&output->files, entry);
    if (entry->kind == WT_CTX_NOTE || entry->kind == WT_CTX_LIMITS)
        wt_file_facts_keep(&output->facts, entry);
}

void wt_output_init(struct wt_output *output, const struct wt_options *options,
                    const struct wt_stack_table *stacks)
{
    output->outlet = (struct wt_outlet){put, output};
    output->options = options;
    output->facts.stacks = stacks;
}

int wt_output_open(struct wt_output *output, uint64_t now_ns)
{
    const struct wt_options *options = output->options;
    output->is_open = options->output;
    if (options->flight.on)
        wt_recorder_open(&output->recorder, options, &output->facts);
    else if (options->output)
        return wt_file_set_open(&output->files, options->output, &output->facts, now_ns);
    return 0;
}

int wt_output_tick(struct wt_output *output, uint64_t now_ns)
{
    if (output->options->flight.on)
        return wt_recorder_tick(&output->recorder, now_ns);
    return wt_file_set_flush(&output->files, now_ns);
}

int wt_output_close(struct wt_output *output, enum wt_end end, uint64_t now_ns)
{
    int result = 0;
    if (output->is_open && output->options->flight.on)
        result = wt_recorder_close(&output->recorder, now_ns);
    else if (output->is_open)
        result = wt_file_set_close(&output->files, end, now_ns);
    wt_file_facts_free(&output->facts);
    return result;
}

void wt_output_trigger(struct wt_output *output, uint64_t from_ns, uint64_t to_ns,
                       const char *reason)
{
    if (output->is_open && output->options->flight.on)
        wt_recorder_trigger(&output->recorder, from_ns, to_ns, reason);
}

void wt_output_note(struct wt_output *output, uint64_t now_ns, const char *sentence)
{
    wt_say("%s", sentence);
    wt_put_note(&output->outlet, now_ns, sentence);
}

void wt_output_show_progress(const struct wt_output *output, double seconds)
{
    struct wt_ctx_counts counts = wt_file_set_counts(&output->files);
    if (output->options->flight.on)
        wt_progress("%.0f s: %u excerpts; SIGUSR1 makes one, Ctrl-C ends", seconds,
                    output->recorder.excerpts);
    else if (counts.fast)
        wt_progress("%.0f s: %" PRIu64 " written, %" PRIu64 " fast frames, %" PRIu64
                    " lost; Ctrl-C ends",
                    seconds, counts.written, counts.fast, counts.lost);
    else
        wt_progress("%.0f s: %" PRIu64 " written, %" PRIu64 " lost; Ctrl-C ends", seconds,
                    counts.written, counts.lost);
}
