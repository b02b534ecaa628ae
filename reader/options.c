#include "reader/options.h"

#include <argp.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/base/array.h"
#include "format/printable.h"

const char *argp_program_version = "wtrace " WTRACE_VERSION;

enum {
    JSON = 256,
    CSV,
    FAIL_ABOVE,
    BUDGET,
    SLOW,
    REQUEST,
    SINCE,
    UNTIL,
    AT
};

#define OPTION_(name, key, argument, help) \
    {                                      \
        name, key, argument, 0, help, 0    \
    }
#define JSON_OPTION OPTION_("json", JSON, NULL, "Print the result as JSON")
#define OUTPUT_OPTION OPTION_("output", 'o', "OUT", "The file to write; - is standard output")
#define BUDGET_OPTION \
    OPTION_("budget-ms", BUDGET, "MS", "A frame or window is late if it takes longer than this")
#define TIME_OPTIONS                                                      \
    OPTION_("since", SINCE, "TIME", "Only from TIME on: " WT_TIME_FORMS), \
        OPTION_("until", UNTIL, "TIME", "Only up to TIME"),               \
        OPTION_("at", AT, "TIME", "Only the 2 seconds on each side of TIME, or its whole minute")

static const struct command {
    char *name; /* as argp shows it; the command's word follows the space */
    const char *arguments, *help;
    int least_files, most_files;
    bool needs_output;
    struct argp_option options[8];
} commands[] = {
    [WT_SUMMARY] = {"wtrace",
                    "FILE\nCOMMAND FILE...",
                    "Summarise a window trace or event rows. FILE may be gzip, or - for standard "
                    "input; FILE.ctx is read if it is there.\v"
                    "Commands, each with its own --help:\n"
                    "  why        say why windows or frames were slow\n"
                    "  requests   list each client's request\n"
                    "  frames     list every frame with its causes\n"
                    "  profile    write folded stacks for a flame graph\n"
                    "  diff       compare two runs\n"
                    "  timeline   write Trace Event JSON for Perfetto\n"
                    "  report     write a self-contained HTML page",
                    1,
                    1,
                    false,
                    {JSON_OPTION,
                     OPTION_("csv", CSV, "OUT", "Write every record or event as CSV instead")}},
    [WT_WHY] = {"wtrace why",
                "FILE",
                "Say why windows or frames were slow: a verdict, the culprits and each outlier.",
                1,
                1,
                false,
                {JSON_OPTION,
                 OPTION_("request", REQUEST, "ID", "Only that request of `wtrace requests`"),
                 BUDGET_OPTION, TIME_OPTIONS}},
    [WT_REQUESTS] =
        {"wtrace requests",
         "FILE",
         "List each client's request: its queue time, prompt, first token, speed and longest gap.",
         1,
         1,
         false,
         {JSON_OPTION, OPTION_("csv", CSV, "OUT", "Write them as CSV instead"), TIME_OPTIONS}},
    [WT_FRAMES] = {"wtrace frames",
                   "FILE",
                   "List every frame, slow or not, with its time of day and its causes.",
                   1,
                   1,
                   false,
                   {JSON_OPTION, OPTION_("csv", CSV, "OUT", "Write them as CSV instead"),
                    BUDGET_OPTION, TIME_OPTIONS}},
    [WT_PROFILE] = {"wtrace profile",
                    "FILE -o OUT",
                    "Write the critical paths as folded stacks, for flamegraph.pl and speedscope.",
                    1,
                    1,
                    true,
                    {OUTPUT_OPTION,
                     OPTION_("slow", SLOW, NULL, "Only of the slow windows or frames"),
                     BUDGET_OPTION, TIME_OPTIONS}},
    [WT_DIFF] = {"wtrace diff",
                 "A B",
                 "Say how run B differs from run A, and where.",
                 2,
                 2,
                 false,
                 {JSON_OPTION, OPTION_("fail-above", FAIL_ABOVE, "PERCENT",
                                       "Exit with 1 if B is slower by more than PERCENT")}},
    [WT_TIMELINE] = {"wtrace timeline",
                     "FILE -o OUT.json",
                     "Write Trace Event JSON, which Perfetto's UI opens.",
                     1,
                     1,
                     true,
                     {OUTPUT_OPTION, TIME_OPTIONS}},
    [WT_REPORT] = {"wtrace report",
                   "FILE [B] -o OUT.html\nFOLDER -o OUT.html",
                   "Write one self-contained HTML page; of two traces, their comparison; of a "
                   "folder, the list of its captures.",
                   1,
                   2,
                   true,
                   {OUTPUT_OPTION, BUDGET_OPTION, TIME_OPTIONS}},
};

/* NaN unless the text is a finite number, with or without its unit. */
static double parse_number(const char *text, const char *unit)
{
    char *end;
    double value = strtod(text, &end);
    return end == text || (*end && strcmp(end, unit) != 0) || !isfinite(value) ? NAN : value;
}

static void parse_time(struct wt_time *time, const char *text, struct argp_state *state)
{
    if (!wt_parse_time(text, time))
        argp_error(state, "\"%s\" is no time; write one such as " WT_TIME_FORMS,
                   WT_PRINTABLE(text, 64));
}

static void check(const struct wt_options *options, struct argp_state *state)
{
    const struct command *command = &commands[options->command];
    if (options->file_count < command->least_files)
        argp_error(state, command->least_files == 1 ? "name a trace" : "name two traces");
    else if (command->needs_output && !options->output)
        argp_error(state, "name the output with -o");
    else if (options->output && options->json)
        argp_error(state, "use --csv or --json, not both");
    else if (options->times.at.kind && (options->times.since.kind || options->times.until.kind))
        argp_error(state, "use --at, or --since and --until, not both");
    else if (options->has_request && wt_times_are_given(&options->times))
        argp_error(state, "use --request or a time, not both");
    else if (options->file_count == 2 && wt_times_are_given(&options->times))
        argp_error(state, "a time can be given for one trace only");
    else if (options->file_count == 2 && !strcmp(options->files[0], "-") &&
             !strcmp(options->files[1], "-"))
        argp_error(state, "only one trace can come from standard input");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct wt_options *options = state->input;
    switch (key) {
    case JSON:
        options->json = true;
        return 0;
    case CSV:
    case 'o':
        options->output = argument;
        return 0;
    case FAIL_ABOVE:
        options->fail_above = parse_number(argument, "%");
        if (!(options->fail_above >= 0))
            argp_error(state, "--fail-above takes a percentage such as 5 or 2.5, not \"%s\"",
                       WT_PRINTABLE(argument, 64));
        return 0;
    case BUDGET:
        options->budget_ms = parse_number(argument, "ms");
        if (!(options->budget_ms > 0))
            argp_error(state, "--budget-ms takes milliseconds such as 16.7, not \"%s\"",
                       WT_PRINTABLE(argument, 64));
        return 0;
    case REQUEST:
        options->has_request =
            g_ascii_string_to_unsigned(argument, 10, 0, UINT64_MAX, &options->request, NULL);
        if (!options->has_request)
            argp_error(state, "--request takes an id from `wtrace requests`, not \"%s\"",
                       WT_PRINTABLE(argument, 64));
        return 0;
    case SLOW:
        options->only_slow = true;
        return 0;
    case SINCE:
    case UNTIL:
    case AT:
        parse_time(key == SINCE   ? &options->times.since
                   : key == UNTIL ? &options->times.until
                                  : &options->times.at,
                   argument, state);
        return 0;
    case ARGP_KEY_ARG:
        if (options->file_count < commands[options->command].most_files)
            options->files[options->file_count++] = argument;
        else
            argp_error(state, "\"%s\" is one file too many%s", WT_PRINTABLE(argument, 256),
                       options->command ? ""
                                        : "; a command comes first: why, requests, frames, "
                                          "profile, diff, timeline, report");
        return 0;
    case ARGP_KEY_END:
        check(options, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

struct wt_options wt_parse_options(int argc, char **argv)
{
    struct wt_options options = {.command = WT_SUMMARY, .fail_above = NAN};
    for (size_t i = WT_WHY; argc > 1 && i < G_N_ELEMENTS(commands); i++)
        if (!strcmp(argv[1], strchr(commands[i].name, ' ') + 1))
            options.command = (enum wt_command)i;
    const struct command *command = &commands[options.command];
    int skipped = options.command != WT_SUMMARY;
    argv[skipped] = command->name;
    argp_err_exit_status = 2;
    struct argp argp = {.options = command->options,
                        .parser = parse_option,
                        .args_doc = command->arguments,
                        .doc = command->help};
    argp_parse(&argp, argc - skipped, argv + skipped, 0, NULL, &options);
    return options;
}
