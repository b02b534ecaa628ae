#include "reader/timeline/writer.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/account.h"
#include "reader/output/number.h"

#define KIND_(NAME, process, label) {process, label},

static const struct {
    int process;
    const char *label;
} kinds[] = {WT_TRACK_KINDS(KIND_)};

static void begin_event(struct wt_writer *writer, char phase, const char *name, int process)
{
    fprintf(writer->out, "%s\n{\"ph\":\"%c\",\"name\":\"%s\",\"pid\":%d",
            writer->events++ ? "," : "", phase, name, process);
}

static void end_event(struct wt_writer *writer, json_object *args)
{
    if (args)
        fprintf(writer->out, ",\"args\":%s", wt_json_text(args));
    fputc('}', writer->out);
    json_object_put(args);
}

/* Without a name it is the program's. */
static void name_process(struct wt_writer *writer, int process, const char *name)
{
    const char *program = writer->trace->run.evidence.capture.comm;
    json_object *args = json_object_new_object();
    wt_put_text(args, "program", *program ? program : NULL);
    wt_put_text(args, "name", name ? name : *program ? program : "trace");
    begin_event(writer, 'M', "process_name", process);
    end_event(writer, args);
}

void wt_writer_begin(struct wt_writer *writer, FILE *out, struct wt_trace *trace)
{
    *writer = (struct wt_writer){.out = out, .trace = trace};
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", out);
    name_process(writer, kinds[WT_TRACK_MAIN].process, NULL);
    name_process(writer, kinds[WT_TRACK_WORKER].process, "workers");
    name_process(writer, kinds[WT_TRACK_OFF_CPU].process, "off the CPU");
}

void wt_writer_end(struct wt_writer *writer)
{
    fputs("\n]}\n", writer->out);
    wt_map_free(&writer->tracks);
    wt_map_free(&writer->lanes);
}

static uint64_t key_of(struct wt_track track)
{
    return (uint64_t)track.tid << 32 | track.lane << 8 | track.kind;
}

static void name_track(struct wt_writer *writer, struct wt_track track, size_t number)
{
    const char *comm = wt_thread_name(&writer->trace->run.evidence, track.tid);
    const char *label = *comm ? comm : kinds[track.kind].label;
    json_object *args = json_object_new_object();
    wt_put_text(args, "label", label);
    wt_put_count(args, "thread", track.tid);
    wt_put_format(args, "name", track.tid ? "%s (%u)" : "%s", label, track.tid);
    begin_event(writer, 'M', "thread_name", kinds[track.kind].process);
    fprintf(writer->out, ",\"tid\":%zu", number);
    end_event(writer, args);
}

/* Tracks are numbered past the processes, so that none is taken for a main thread. */
static void begin_on_track(struct wt_writer *writer, char phase, const char *name,
                           struct wt_track track, double time_us)
{
    size_t *number = WT_GET(&writer->tracks, size_t, key_of(track));
    if (!*number)
        name_track(writer, track, *number = WT_N_TRACK_KINDS + wt_map_count(&writer->tracks));
    begin_event(writer, phase, name, kinds[track.kind].process);
    fprintf(writer->out, ",\"tid\":%zu,\"ts\":%.3f", *number, time_us);
}

struct wt_slice wt_place(struct wt_writer *writer, enum wt_track_kind kind, uint32_t tid,
                         double start_us, double us)
{
    struct wt_track track = {kind, tid, 0};
    double *free_at = wt_map_get(&writer->lanes, key_of(track), WT_LANES * sizeof *free_at);
    while (track.lane < WT_LANES - 1 && free_at[track.lane] > start_us + 5e-4)
        track.lane++;
    free_at[track.lane] = fmax(free_at[track.lane], start_us + us);
    return (struct wt_slice){track, start_us, us};
}

static bool is_wanted(const struct wt_writer *writer, double start_us, double us, json_object *args)
{
    struct wt_range range = writer->trace->run.evidence.range;
    if (wt_range_is_all(range) ||
        (start_us + us >= (double)range.from_ns / 1e3 && start_us <= (double)range.to_ns / 1e3))
        return true;
    json_object_put(args);
    return false;
}

void wt_write_slice(struct wt_writer *writer, struct wt_slice slice, const char *name,
                    json_object *args)
{
    if (!is_wanted(writer, slice.start_us, slice.us, args))
        return;
    begin_on_track(writer, 'X', name, slice.track, slice.start_us);
    fprintf(writer->out, ",\"dur\":%.3f", slice.us);
    end_event(writer, args);
}

void wt_write_mark(struct wt_writer *writer, double time_us, const char *name, json_object *args)
{
    if (!is_wanted(writer, time_us, 0, args))
        return;
    begin_on_track(writer, 'i', name, (struct wt_track){WT_TRACK_MARKS, 0, 0}, time_us);
    fputs(",\"s\":\"t\"", writer->out);
    end_event(writer, args);
}

void wt_write_counter(struct wt_writer *writer, double time_us, const char *name, double value)
{
    if (!is_wanted(writer, time_us, 0, NULL))
        return;
    begin_event(writer, 'C', name, kinds[WT_TRACK_MAIN].process);
    fprintf(writer->out, ",\"ts\":%.3f,\"args\":{\"value\":%s}}", time_us, WT_EXACT(value));
}

void wt_write_flow(struct wt_writer *writer, const struct wt_slice *slices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_wanted(writer, slices[i].start_us, slices[i].us, NULL))
            return;
    writer->flows++;
    for (size_t i = 0; count > 1 && i < count; i++) {
        const char *phase = !i ? "s" : i + 1 < count ? "t" : "f";
        begin_on_track(writer, *phase, "job", slices[i].track, slices[i].start_us);
        fprintf(writer->out, ",\"cat\":\"job\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", writer->flows);
    }
}

void wt_put_span_causes(json_object *args, const struct wt_ctx_span *span, double pace_ms)
{
    if (!(span->flags & WT_SPAN_HAS_USAGE))
        return;
    struct wt_account account = wt_account_span(span, pace_ms);
    json_object *causes = wt_put_object(args, "causes_ms");
    for (uint32_t cause = 0; cause < WT_MAX_CAUSES; cause++)
        if (account.ms[cause] >= 5e-4)
            wt_put_number(causes, wt_cause(cause)->name, round(account.ms[cause] * 1e3) / 1e3);
}
