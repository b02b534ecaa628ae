#include "reader/timeline/timeline.h"

#include "analysis/account.h"
#include "reader/output/stack.h"

static void write_stretch(struct wt_writer *writer, const struct wt_ctx_off_cpu *stretch)
{
    json_object *args = json_object_new_object();
    wt_put_number(args, "run_queue_ms", (double)stretch->run_queue_ns / 1e6);
    wt_put_number(args, "throttled_ms", (double)stretch->throttled_ns / 1e6);
    if (stretch->rival_pid) {
        wt_put_text(args, "rival", stretch->rival);
        wt_put_count(args, "rival_pid", stretch->rival_pid);
    }
    if (stretch->stack)
        wt_put_stack(args, wt_find_stack(&writer->trace->run.evidence.definitions, stretch->stack));
    wt_write_slice(writer,
                   wt_place(writer, WT_TRACK_OFF_CPU, stretch->tid, (double)stretch->start_ns / 1e3,
                            (double)(stretch->end_ns - stretch->start_ns) / 1e3),
                   wt_state_name(stretch->state), args);
}

static void write_hang(struct wt_writer *writer, const struct wt_ctx_hang *hang)
{
    json_object *args = json_object_new_object();
    wt_put_text(args, "state", wt_state_name(hang->state));
    wt_put_stack(args, wt_find_stack(&writer->trace->run.evidence.definitions, hang->stack));
    wt_write_mark(writer, (double)hang->time_ns / 1e3, "hang", args);
}

uint64_t wt_write_timeline(FILE *out, struct wt_trace *trace)
{
    struct wt_writer writer;
    wt_writer_begin(&writer, out, trace);
    (trace->run.kind == WT_TRACE_WINDOWS ? wt_write_windows : wt_write_frames)(&writer);
    struct wt_cursor at;
    wt_context_reread(&trace->context, &at);
    while (!ferror(out) && wt_cursor_next(&at, WT_CTX_BIT(OFF_CPU) | WT_CTX_BIT(HANG))) {
        if (at.record.kind == WT_CTX_HANG)
            write_hang(&writer, &at.record.hang);
        else if (at.record.off_cpu.end_ns > at.record.off_cpu.start_ns)
            write_stretch(&writer, &at.record.off_cpu);
    }
    wt_cursor_close(&at);
    wt_write_paths(&writer);
    wt_write_requests(&writer);
    wt_writer_end(&writer);
    return writer.events;
}
