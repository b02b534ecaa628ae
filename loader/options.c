#include "loader/options.h"

#include <argp.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "format/printable.h"
#include "format/rows.h"
#include "loader/clock.h"

#define NOT_GIVEN UINT64_MAX
#define YEAR_SECONDS 31536000.0

enum {
    DURATION = 256,
    SLOW_MS,
    RING_KIB,
    NO_KERNEL,
    WAIT,
    LOOP,
    LIST,
    LIVE,
    THRESHOLD,
    HANG,
    FLIGHT,
    BEFORE,
    AFTER,
    FLIGHT_MIB,
    FLIGHT_FILES,
    DISK_MIB,
    ALL,
    CGROUP,
    METRICS,
    JSON
};

const char *argp_program_version = "wtrace-bpf " WTRACE_VERSION;

static const struct argp_option table[] = {
    {0, 0, 0, 0, "What to trace:", 1},
    {"pid", 'p', "PID|NAME", 0, "a running process, by its id or its name, with all that it starts",
     0},
    {"all", ALL, 0, 0, "every process that can be traced, now and later", 0},
    {"cgroup", CGROUP, "PATH", 0, "the same within one service or container", 0},
    {"wait", WAIT, 0, 0, "wait for a library that brings its probes, or for the cgroup", 0},
    {"loop", LOOP, "[LIBRARY:]FUNCTION", 0,
     "make a frame from each call of it to the next, in any program", 0},
    {"list", LIST, 0, 0, "show the processes that can be traced, and how", 0},
    {0, 0, 0, 0, "The capture:", 2},
    {"output", 'o', "FILE", 0,
     "write the trace to FILE (- for standard output) and FILE.ctx; with --all or --cgroup it is a "
     "folder for incidents",
     0},
    {"duration", DURATION, "SECONDS", 0, "end after this long", 0},
    {"slow-ms", SLOW_MS, "MS", 0, "keep the rows of frames this long (50; 0 keeps all)", 0},
    {"ring-kib", RING_KIB, "N", 0, "the ring buffer's size, rounded up to a power of 2 (8192)", 0},
    {"no-kernel", NO_KERNEL, 0, 0, "do not watch the scheduler, page faults or stacks", 0},
    {0, 0, 0, 0, "Catching a rare stall:", 3},
    {"live", LIVE, 0, 0, "print a line a second and one an outlier (the default without -o)", 0},
    {"threshold", THRESHOLD, "Nms|Nx", 0, "an outlier's length, or its multiple of the median (3x)",
     0},
    {"hang", HANG, "SECONDS", 0, "report a window or frame that is still open after this long", 0},
    {"flight", FLIGHT, 0, 0, "write only the seconds around an outlier, a hang or SIGUSR1", 0},
    {"before", BEFORE, "SECONDS", 0, "with --flight, keep this long before it (5)", 0},
    {"after", AFTER, "SECONDS", 0, "and this long after it (1; into a folder, 3)", 0},
    {"flight-mib", FLIGHT_MIB, "N", 0, "the recorder's memory (16)", 0},
    {"flight-files", FLIGHT_FILES, "N", 0, "write at most N excerpts", 0},
    {"disk-mib", DISK_MIB, "N", 0, "delete the oldest excerpts beyond this size (512)", 0},
    {0, 0, 0, 0, "Monitoring:", 4},
    {"metrics", METRICS, "ADDRESS:PORT", 0, "serve metrics for Prometheus there", 0},
    {"json", JSON, 0, 0, "print the live view and the incidents as one JSON object a line", 0},
    {"verbose", 'v', 0, 0, "show libbpf's messages", -1},
    {0},
};

static double number(struct argp_state *state, const char *name, const char *text, const char *unit,
                     double least, double most)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || (*end && strcmp(end, unit) != 0) || !(value >= least && value <= most))
        argp_error(state, "--%s takes a number from %g to %.10g, not '%s'", name, least, most,
                   WT_PRINTABLE(text, 64));
    return value;
}

static uint64_t seconds(struct argp_state *state, const char *name, const char *text, double least)
{
    return (uint64_t)(number(state, name, text, "s", least, YEAR_SECONDS) * 1e9);
}

static struct wt_threshold threshold(struct argp_state *state, const char *text)
{
    if (strchr(text, 'x'))
        return (struct wt_threshold){0, number(state, "threshold", text, "x", 1.01, 1e6), 0};
    return (struct wt_threshold){
        (uint64_t)(number(state, "threshold", text, "ms", 1e-3, 1e9) * 1e6), 0, 0};
}

static uint32_t ring_kib(struct argp_state *state, const char *text)
{
    double wanted = number(state, "ring-kib", text, "", 4, 1 << 20);
    uint32_t kib = 4;
    while (kib < wanted)
        kib *= 2;
    return kib;
}

static const char *address(struct argp_state *state, const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL))
        argp_error(state, "--metrics takes ADDRESS:PORT, such as 127.0.0.1:9435, not '%s'",
                   WT_PRINTABLE(text, 64));
    return text;
}

/* What is always on keeps only what people notice, and takes a burst of that for one incident. */
static void fill_defaults(struct wt_options *options)
{
    struct wt_flight_options *flight = &options->flight;
    flight->to_folder =
        flight->on && (wt_watches_many(options) || g_str_has_suffix(options->output, "/"));
    if (flight->after_ns == NOT_GIVEN)
        flight->after_ns = (flight->to_folder ? 3 : 1) * WT_SECOND;
    if (!options->threshold.ns && options->threshold.times_median == 0)
        options->threshold = (struct wt_threshold){0, 3, flight->to_folder ? 30 * WT_MS : 0};
    char *name = g_path_get_basename(options->cgroup ? options->cgroup : "");
    g_strlcpy(options->cgroup_name, name, sizeof options->cgroup_name);
    g_free(name);
}

static void check(struct argp_state *state, struct wt_options *options)
{
    if (!!options->process + !!options->command + options->all + !!options->cgroup +
            options->list !=
        1)
        argp_error(state, "give one of --pid N, -- COMMAND, --all, --cgroup PATH and --list");
    options->flight.on |= wt_watches_many(options) && options->output;
    options->live |= options->json;
    bool to_stdout = options->output && !strcmp(options->output, "-");
    if (options->loop && !*options->loop)
        argp_error(state, "--loop needs a function's name");
    if (options->output && !*options->output)
        argp_error(state, "-o needs a file name");
    if (options->flight.on && (!options->output || to_stdout))
        argp_error(state, wt_watches_many(options)
                              ? "excerpts need a folder: give -o FOLDER/"
                              : "--flight needs -o FILE, from which it names its excerpts");
    if (options->live && to_stdout)
        argp_error(state, "--live or --json, and -o -, both need standard output");
    options->live |= !options->output && !options->metrics;
    fill_defaults(options);
}

static error_t take_flight_option(int key, const char *text, struct argp_state *state)
{
    struct wt_flight_options *flight = &((struct wt_options *)state->input)->flight;
    if (key == BEFORE)
        flight->before_ns = seconds(state, "before", text, 0);
    else if (key == AFTER)
        flight->after_ns = seconds(state, "after", text, 0);
    else if (key == FLIGHT_MIB)
        flight->mib = (uint32_t)number(state, "flight-mib", text, "", 4, 4096);
    else if (key == FLIGHT_FILES)
        flight->most_excerpts = (uint32_t)number(state, "flight-files", text, "", 1, 1e6);
    else if (key == DISK_MIB)
        flight->disk_bytes = (uint64_t)(number(state, "disk-mib", text, "", 0, 1e9) * (1 << 20));
    else if (key != FLIGHT)
        return ARGP_ERR_UNKNOWN;
    flight->on = true;
    return 0;
}

static error_t take(int key, char *text, struct argp_state *state)
{
    struct wt_options *options = state->input;
    switch (key) {
    case 'p':
        options->process = text;
        break;
    case 'o':
        options->output = text;
        break;
    case 'v':
        options->verbose = true;
        break;
    case DURATION:
        options->duration_ns = seconds(state, "duration", text, 1e-3);
        break;
    case SLOW_MS:
        options->slow_us = (uint64_t)(number(state, "slow-ms", text, "ms", 0, 1e9) * 1e3 + 1e-3);
        break;
    case RING_KIB:
        options->ring_kib = ring_kib(state, text);
        break;
    case NO_KERNEL:
        options->kernel = false;
        break;
    case WAIT:
        options->wait = true;
        break;
    case LOOP:
        options->loop = text;
        break;
    case ALL:
        options->all = true;
        break;
    case CGROUP:
        options->cgroup = text;
        break;
    case METRICS:
        options->metrics = address(state, text);
        break;
    case JSON:
        options->json = true;
        break;
    case LIST:
        options->list = true;
        break;
    case LIVE:
        options->live = true;
        break;
    case THRESHOLD:
        options->threshold = threshold(state, text);
        break;
    case HANG:
        options->hang_ns = seconds(state, "hang", text, 1e-3);
        break;
    case ARGP_KEY_ARGS:
        if (!state->quoted)
            argp_error(state, "unexpected '%s': put -- before a command, or --pid before a process",
                       WT_PRINTABLE(state->argv[state->next], 64));
        options->command = state->argv + state->next;
        break;
    case ARGP_KEY_SUCCESS:
        check(state, options);
        break;
    default:
        return take_flight_option(key, text, state);
    }
    return 0;
}

struct wt_options wt_options_parse(int argc, char **argv)
{
    static const struct argp argp = {
        .options = table,
        .parser = take,
        .args_doc = "--pid PID|NAME\n-- COMMAND...\n--all|--cgroup PATH -o FOLDER/\n--list",
        .doc = "Traces the decode windows or the frames of a live process.\v"
               "It ends on Ctrl-C, on the target's exit or after --duration. "
               "Read the result with `wtrace FILE` and `wtrace why FILE`.",
    };
    struct wt_options options = {
        .slow_us = WT_SLOW_FRAME_US,
        .ring_kib = 8192,
        .kernel = true,
        .flight = {.before_ns = 5 * WT_SECOND,
                   .after_ns = NOT_GIVEN,
                   .mib = 16,
                   .disk_bytes = 512 << 20},
    };
    argp_err_exit_status = 2;
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    return options;
}
