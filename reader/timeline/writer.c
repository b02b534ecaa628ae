#include "reader/timeline/writer.h"

#include <inttypes.h>
#include <math.h>

#include "reader/account.h"
#include "reader/output/number.h"
#include "reader/output/say.h"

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
        fprintf(writer->out, ",\"args\":%s", wt_json_text(args, JSON_C_TO_STRING_PLAIN));
    fputc('}', writer->out);
    json_object_put(args);
}

static void name_process(struct wt_writer *writer, int process, const char *template)
{
    const struct wt_ctx_capture *capture = &writer->trace->context.capture;
    json_object *args = wt_object();
    wt_put(args, "program", capture->comm[0] ? wt_text(capture->comm, WT_COMM) : NULL);
    wt_put(args, "name", wt_sentence(args, template));
    begin_event(writer, 'M', "process_name", process);
    end_event(writer, args);
}

void wt_writer_begin(struct wt_writer *writer, FILE *out, struct wt_trace *trace)
{
    *writer = (struct wt_writer){.out = out, .trace = trace};
    wt_scene_load(&writer->scene, &trace->context);
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", out);
    name_process(writer, kinds[WT_TRACK_MAIN].process, "{program?trace}");
    name_process(writer, kinds[WT_TRACK_WORKER].process, "workers");
    name_process(writer, kinds[WT_TRACK_OFF_CPU].process, "off the CPU");
}

void wt_writer_end(struct wt_writer *writer)
{
    fputs("\n]}\n", writer->out);
    wt_scene_free(&writer->scene);
    wt_map_free(&writer->tracks);
    wt_map_free(&writer->lanes);
}

static uint64_t key_of(struct wt_track track)
{
    return (uint64_t)track.tid << 32 | track.lane << 8 | track.kind;
}

static void name_track(struct wt_writer *writer, struct wt_track track, size_t number)
{
    const char *comm = wt_scene_thread_name(&writer->scene, track.tid);
    json_object *args = wt_object();
    wt_put(args, "label",
           comm[0] ? wt_text(comm, WT_COMM) : wt_text(kinds[track.kind].label, SIZE_MAX));
    wt_put_count(args, "thread", track.tid);
    wt_put(args, "name", wt_sentence(args, track.tid ? "{label} ({thread})" : "{label}"));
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
        name_track(writer, track, *number = WT_N_TRACK_KINDS + writer->tracks.items.count);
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

void wt_write_slice(struct wt_writer *writer, struct wt_slice slice, const char *name,
                    json_object *args)
{
    begin_on_track(writer, 'X', name, slice.track, slice.start_us);
    fprintf(writer->out, ",\"dur\":%.3f", slice.us);
    end_event(writer, args);
}

void wt_write_mark(struct wt_writer *writer, double time_us, const char *name, json_object *args)
{
    begin_on_track(writer, 'i', name, (struct wt_track){WT_TRACK_MARKS, 0, 0}, time_us);
    fputs(",\"s\":\"t\"", writer->out);
    end_event(writer, args);
}

void wt_write_counter(struct wt_writer *writer, double time_us, const char *name, double value)
{
    begin_event(writer, 'C', name, kinds[WT_TRACK_MAIN].process);
    fprintf(writer->out, ",\"ts\":%.3f,\"args\":{\"value\":%s}}", time_us, WT_EXACT(value));
}

void wt_write_flow(struct wt_writer *writer, const struct wt_slice *slices, size_t count)
{
    writer->flows++;
    for (size_t i = 0; count > 1 && i < count; i++) {
        const char *phase = !i ? "s" : i + 1 < count ? "t" : "f";
        begin_on_track(writer, *phase, "job", slices[i].track, slices[i].start_us);
        fprintf(writer->out, ",\"cat\":\"job\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", writer->flows);
    }
}

void wt_put_span_causes(json_object *args, const struct wt_ctx_span *span, double typical_ms)
{
    if (!(span->flags & WT_SPAN_HAS_USAGE))
        return;
    struct wt_account account = wt_account_span(span, typical_ms);
    json_object *causes = wt_put(args, "causes_ms", wt_object());
    for (enum wt_cause cause = 0; cause < WT_N_CAUSES; cause++)
        if (account.ms[cause] >= 5e-4)
            wt_put_number(causes, wt_cause_name(cause), round(account.ms[cause] * 1e3) / 1e3);
}
