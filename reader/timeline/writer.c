#include "reader/timeline/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/account.h"
#include "reader/output/number.h"

#define OWN_PROCESSES 7 /* numbers that are kept for the processes of WT_TRACK_KINDS */
#define INSIDE_US 0.25
#define KIND_(NAME, process, label) {process, label},

static const struct {
    int process;
    const char *label;
} kinds[] = {WT_TRACK_KINDS(KIND_)};

static void begin_event(struct wt_writer *writer, char phase, const char *name, int process)
{
    bool is_plain = !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_ ")];
    json_object *escaped = is_plain ? NULL : wt_text(name);
    fprintf(writer->out, "%s\n{\"ph\":\"%c\",\"name\":", writer->events++ ? "," : "", phase);
    fprintf(writer->out, is_plain ? "\"%s\",\"pid\":%d" : "%s,\"pid\":%d",
            is_plain ? name : wt_json_text(escaped), process);
    json_object_put(escaped);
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
    wt_map_free(&writer->processes);
}

static uint64_t key_of(struct wt_track track)
{
    return (uint64_t)track.tid << 32 | track.lane << 8 | track.kind;
}

/* Tracks and processes are numbered in one row, so that no track is taken for a main thread. */
static int next_number(const struct wt_writer *writer)
{
    return (int)(OWN_PROCESSES + wt_map_count(&writer->tracks) + wt_map_count(&writer->processes));
}

static int process_of(struct wt_writer *writer, struct wt_track track)
{
    if (track.kind == WT_TRACK_REQUESTS && !writer->has_requests) {
        name_process(writer, kinds[track.kind].process, kinds[track.kind].label);
        writer->has_requests = true;
    }
    if (!track.task)
        return kinds[track.kind].process;
    int *number = WT_GET(&writer->processes, int, track.task->pid);
    if (!*number) {
        char *name =
            g_strdup_printf("critical path: %s (%u)", track.task->process, track.task->pid);
        name_process(writer, *number = next_number(writer), name);
        g_free(name);
    }
    return *number;
}

static void name_track(struct wt_writer *writer, struct wt_track track, int process, int number)
{
    const char *comm =
        track.task ? track.task->thread : wt_thread_name(&writer->trace->run.evidence, track.tid);
    const char *label = *comm ? comm : kinds[track.kind].label;
    json_object *args = json_object_new_object();
    wt_put_text(args, "label", label);
    wt_put_count(args, "thread", track.tid);
    wt_put_format(args, "name", track.tid ? "%s (%u)" : "%s", label, track.tid);
    begin_event(writer, 'M', "thread_name", process);
    fprintf(writer->out, ",\"tid\":%d", number);
    end_event(writer, args);
}

static void begin_on_track(struct wt_writer *writer, char phase, const char *name,
                           struct wt_track track, double time_us)
{
    int process = process_of(writer, track), *number = WT_GET(&writer->tracks, int, key_of(track));
    if (!*number)
        name_track(writer, track, process, *number = next_number(writer));
    begin_event(writer, phase, name, process);
    fprintf(writer->out, ",\"tid\":%d,\"ts\":%.3f", *number, time_us);
}

static struct wt_slice place(struct wt_writer *writer, struct wt_track track, double start_us,
                             double us)
{
    double *free_at = wt_map_get(&writer->lanes, key_of(track), WT_LANES * sizeof *free_at);
    while (track.lane < WT_LANES - 1 && free_at[track.lane] > start_us + 5e-4)
        track.lane++;
    free_at[track.lane] = fmax(free_at[track.lane], start_us + us);
    return (struct wt_slice){track, start_us, us};
}

struct wt_slice wt_place(struct wt_writer *writer, enum wt_track_kind kind, uint32_t tid,
                         double start_us, double us)
{
    return place(writer, (struct wt_track){.kind = kind, .tid = tid}, start_us, us);
}

struct wt_slice wt_place_on_path(struct wt_writer *writer, const struct wt_task *task,
                                 double start_us, double us)
{
    return place(writer, (struct wt_track){WT_TRACK_PATH, task->tid, 0, task}, start_us, us);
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
    begin_on_track(writer, 'i', name, (struct wt_track){.kind = WT_TRACK_MARKS}, time_us);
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

void wt_write_flow(struct wt_writer *writer, const char *name, const struct wt_slice *slices,
                   size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_wanted(writer, slices[i].start_us, slices[i].us, NULL))
            return;
    writer->flows++;
    for (size_t i = 0; count > 1 && i < count; i++) {
        const char *phase = !i ? "s" : i + 1 < count ? "t" : "f";
        begin_on_track(writer, *phase, name, slices[i].track, slices[i].start_us);
        fprintf(writer->out, ",\"cat\":\"%s\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", name,
                writer->flows);
    }
}

/* Each end binds to the innermost slice at its time, and the second may not come first. */
void wt_write_arrow(struct wt_writer *writer, const char *name, struct wt_slice from,
                    struct wt_slice to)
{
    double leaves_us = from.start_us + from.us - fmin(from.us / 2, INSIDE_US),
           arrives_us = fmax(to.start_us + fmin(to.us / 2, INSIDE_US), leaves_us);
    wt_write_flow(writer, name,
                  (struct wt_slice[]){{from.track, leaves_us, 0}, {to.track, arrives_us, 0}}, 2);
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
