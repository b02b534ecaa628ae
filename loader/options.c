#include "loader/options.h"

#include <argp.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "format/printable.h"
#include "format/rows.h"
#include "loader/clock.h"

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
    FLIGHT_FILES
};

const char *argp_program_version = "wtrace-bpf " WTRACE_VERSION;

static const struct argp_option table[] = {
    {0, 0, 0, 0, "What to trace:", 1},
    {"pid", 'p', "PID|NAME", 0, "a running process, by its id or its name, with all that it starts",
     0},
    {"wait", WAIT, 0, 0, "if it has no probes yet, wait for a library that brings them", 0},
    {"loop", LOOP, "[LIBRARY:]FUNCTION", 0,
     "make a frame from each call of it to the next, in any program", 0},
    {"list", LIST, 0, 0, "show the processes that can be traced, and how", 0},
    {0, 0, 0, 0, "The capture:", 2},
    {"output", 'o', "FILE", 0, "write the trace to FILE (- for standard output) and FILE.ctx", 0},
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
    {"after", AFTER, "SECONDS", 0, "and this long after it (1)", 0},
    {"flight-mib", FLIGHT_MIB, "N", 0, "the recorder's memory (16)", 0},
    {"flight-files", FLIGHT_FILES, "N", 0, "write at most N excerpts (100)", 0},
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
        return (struct wt_threshold){0, number(state, "threshold", text, "x", 1.01, 1e6)};
    return (struct wt_threshold){
        (uint64_t)(number(state, "threshold", text, "ms", 1e-3, 1e9) * 1e6), 0};
}

static uint32_t ring_kib(struct argp_state *state, const char *text)
{
    double wanted = number(state, "ring-kib", text, "", 4, 1 << 20);
    uint32_t kib = 4;
    while (kib < wanted)
        kib *= 2;
    return kib;
}

static void check(struct argp_state *state, struct wt_options *options)
{
    if (!!options->process + !!options->command + options->list != 1)
        argp_error(state, "give one of --pid N, -- COMMAND and --list");
    bool to_stdout = options->output && !strcmp(options->output, "-");
    if (options->loop && !*options->loop)
        argp_error(state, "--loop needs a function's name");
    if (options->output && !*options->output)
        argp_error(state, "-o needs a file name");
    if (options->flight.on && (!options->output || to_stdout))
        argp_error(state, "--flight needs -o FILE, from which it names its excerpts");
    if (options->live && to_stdout)
        argp_error(state, "--live and -o - both need standard output");
    options->live |= !options->output;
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
        .args_doc = "--pid PID|NAME\n-- COMMAND...\n--list",
        .doc = "Traces the decode windows or the frames of a live process.\v"
               "It ends on Ctrl-C, on the target's exit or after --duration. "
               "Read the result with `wtrace FILE` and `wtrace why FILE`.",
    };
    struct wt_options options = {
        .slow_us = WT_SLOW_FRAME_US,
        .ring_kib = 8192,
        .kernel = true,
        .threshold.times_median = 3,
        .flight = {.before_ns = 5 * WT_SECOND,
                   .after_ns = WT_SECOND,
                   .mib = 16,
                   .most_excerpts = 100},
    };
    argp_err_exit_status = 2;
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    return options;
}
