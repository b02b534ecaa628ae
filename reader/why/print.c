/* The text of `wtrace why`. */
#include <string.h>

#include "reader/output/say.h"
#include "reader/why/why.h"
#include "reader/windows/summary.h"

#define SHOWN_SLOW 5
#define SHOWN_FRAMES 6 /* of a stack */

/* "on_cpu 3.20, lock 0.40", for those over 2%. */
static void say_causes(FILE *out, json_object *causes)
{
    for (size_t i = 0; i < wt_length(causes); i++) {
        json_object *cause = json_object_array_get_idx(causes, i);
        if (!i || wt_get_number(cause, "share") >= 0.02)
            wt_say(out, cause, i ? ", {cause} {ms:f} ms" : "{cause} {ms:f} ms");
    }
    fputc('\n', out);
}

/* Bare addresses after the first would crowd out the functions that have a name. */
static void say_stack(FILE *out, json_object *frames)
{
    for (size_t i = 0, shown = 0; i < wt_length(frames) && shown < SHOWN_FRAMES; i++) {
        const char *frame = json_object_get_string(json_object_array_get_idx(frames, i));
        if (!i || strncmp(frame, "0x", 2) != 0)
            shown += fprintf(out, "      %s\n", frame) > 0;
    }
}

static void say_division(FILE *out, json_object *why)
{
    static const struct wt_column causes[] = {
        {"<cause", "{cause}"}, {"ms", "{ms:2}"}, {"share", "{share:%}"}, {0}};
    static const struct wt_column phases[] = {
        {"<phase", "{phase}"}, {"ms", "{ms:2}"}, {"share", "{share:%}"}, {0}};
    json_object *title = wt_sentence(why, "Causes over {count} {unit}{count:s}, {wall_ms:2} ms");
    if (wt_get_flag(why, "kernel") || !wt_get(why, "phases"))
        wt_say_table(out, json_object_get_string(title), wt_get(why, "causes"), causes, SIZE_MAX);
    else
        wt_say_table(out, "Phases of decoding", wt_get(why, "phases"), phases, SIZE_MAX);
    json_object_put(title);
    if (wt_get_flag(why, "prompt.count")) {
        wt_say(out, wt_get(why, "prompt"),
               "\nPrompts, before the first token: {count} in {ms:2} ms, {mean_ms:f} ms each\n  ");
        say_causes(out, wt_get(why, "prompt.causes"));
    }
    if (wt_length(wt_get(why, "by_T")) > 1)
        wt_say_by_size(out, wt_get(why, "by_T"));
}

/* Whether a cause took enough time for its evidence to be worth the reader's. */
static int matters(json_object *why, const char *cause)
{
    static const char *const lists[] = {"causes", "prompt.causes", "slow.0.causes"};
    for (size_t list = 0; list < WT_COUNT_OF(lists); list++) {
        json_object *causes = wt_get(why, lists[list]);
        for (size_t i = 0; i < wt_length(causes); i++) {
            json_object *row = json_object_array_get_idx(causes, i);
            if (!strcmp(wt_get_text(row, "cause"), cause) && wt_get_number(row, "share") >= 0.02)
                return 1;
        }
    }
    return 0;
}

static void say_threads(FILE *out, json_object *why)
{
    static const struct wt_column threads[] = {
        {"tid", "{tid}"},
        {"<name", "{name}"},
        {"on_cpu", "{ms.on_cpu:1}"},
        {"run_queue", "{ms.run_queue:1}"},
        {"throttled", "{ms.cpu_throttled:1}"},
        {"disk", "{ms.disk:1}"},
        {"page_fault", "{ms.page_fault:1}"},
        {0},
    };
    static const struct wt_column rivals[] = {
        {"pid", "{pid}"},
        {"<name", "{name}"},
        {"<whose", "{whose}"},
        {"loop waited", "{loop_ms:1}"},
        {"others waited", "{others_ms:1}"},
        {0},
    };
    wt_say_table(out, "Threads, in ms", wt_get(why, "threads"), threads, 16);
    if (wt_get(why, "limits.allowed_cpus"))
        wt_say(out, wt_get(why, "limits"),
               "  CPUs allowed: {allowed_cpus} of {online_cpus} ({affinity}); CPU quota: "
               "{quota_cpus:2?none}\n");
    if (matters(why, "run_queue"))
        wt_say_table(out, "Who had the CPU, in ms", wt_get(why, "rivals"), rivals, 5);
}

static void say_evidence(FILE *out, json_object *why)
{
    static const struct wt_column files[] = {
        {"major", "{major}"},
        {"minor", "{minor}"},
        {"ms", "{ms:1}"},
        {"from disk", "{disk_bytes:B}"},
        {"<file", "{path?anonymous memory}"},
        {0},
    };
    static const struct wt_column waits[] = {
        {"ms", "{ms:1}"}, {"times", "{count}"}, {"<state", "{state}"}, {"<in", "{where}"}, {0}};
    static const struct wt_column hangs[] = {
        {"<span", "{span}"},   {"after ms", "{ms:0}"}, {"<ended", "{ended}"},
        {"<state", "{state}"}, {"<in", "{where}"},     {0},
    };
    say_threads(out, why);
    if (matters(why, "page_fault"))
        wt_say_table(out, "Page faults by file", wt_get(why, "fault_files"), files, 5);
    if (wt_get_flag(why, "io.file_bytes") || wt_get_flag(why, "io.disk_bytes"))
        wt_say(out, wt_get(why, "io"),
               wt_get(why, "io.file_bytes")
                   ? "\nRead from the model file: {file_bytes:B}; from disk: {disk_bytes:B}\n"
                   : "\nRead from disk: {disk_bytes:B}\n");
    if (matters(why, "lock") || matters(why, "sleep"))
        wt_say_table(out, "Where the loop thread blocked", wt_get(why, "waits"), waits, 5);
    wt_say_table(out, "Reported while they hung", wt_get(why, "hangs"), hangs, 5);
    say_stack(out, wt_get(why, "hangs.0.stack"));
}

static void say_slow(FILE *out, json_object *slow)
{
    static const struct {
        const char *needs, *template;
    } lines[] = {
        {"record.file_reads",
         "    {record.file_reads} file read{record.file_reads:s} of {record.file_bytes:B}\n"},
        {"disk_bytes",
         "    {disk_bytes:B} from disk, {major_faults} major fault{major_faults:s}\n"},
        {"items.0.us", "    {items.0.us:ms} ms in {items.0.label}, draw {items.0.draw}\n"},
        {"items.1.us", "    {items.1.us:ms} ms in {items.1.label}, draw {items.1.draw}\n"},
        {"queued.behind.compile_us", "    {queued.queue_wait_us:ms} ms queued behind "
                                     "{queued.behind.kind} {queued.behind.hash}; "
                                     "its own compile took {queued.compile_us:ms} ms\n"},
        {"after_transition.us", "    {after_transition.us:ms} ms after {after_transition.what} at "
                                "draw {after_transition.draw}\n"},
        {"off_cpu.0.ms", "    longest off the CPU: {off_cpu.0.ms:f} ms, {off_cpu.0.state}, thread "
                         "{off_cpu.0.tid}\n"},
        {"off_cpu.0.rival.pid",
         "    the CPU was with {off_cpu.0.rival.name}, pid {off_cpu.0.rival.pid}\n"},
        {"hot.ms", "    most on the CPU: {hot.ms:f} ms in {hot.where}, thread {hot.tid}\n"},
    };
    wt_say(out, slow, wt_get_flag(slow, "prompt") ? "  {name}, a prompt" : "  {name}");
    wt_say(out, slow,
           wt_get(slow, "typical_ms") ? ": {ms:2} ms, typically {typical_ms:f}" : ": {ms:2} ms");
    wt_say(out, slow, wt_get(slow, "phase") ? "; {phase_ms:f} ms in `{phase}`\n    " : "\n    ");
    say_causes(out, wt_get(slow, "causes"));
    for (size_t i = 0; i < WT_COUNT_OF(lines); i++)
        if (wt_get_flag(slow, lines[i].needs))
            wt_say(out, slow, lines[i].template);
    say_stack(out, wt_get(slow, "stack"));
}

void wt_say_why(FILE *out, json_object *why)
{
    wt_say(out, why, "{verdict}\n");
    wt_say_each(out, wt_get(why, "caveats"), "Note: {}\n", SIZE_MAX);
    say_division(out, why);
    say_evidence(out, why);
    json_object *slow = wt_get(why, "slow");
    if (wt_length(slow))
        wt_say(out, why,
               wt_length(slow) > SHOWN_SLOW ? "\nThe longest of {slow_count} slow or late {unit}s\n"
                                            : "\n{slow_count} slow or late {unit}{slow_count:s}\n");
    for (size_t i = 0; i < wt_length(slow) && i < SHOWN_SLOW; i++)
        say_slow(out, json_object_array_get_idx(slow, i));
}
