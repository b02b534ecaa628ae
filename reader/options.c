#include "reader/options.h"

#include <argp.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reader/base/vec.h"
#include "reader/text.h"

const char *argp_program_version = "wtrace " WTRACE_VERSION;

enum {
    JSON = 256,
    CSV,
    FAIL_ABOVE
};

#define OPTION_(name, key, argument, help) \
    {                                      \
        name, key, argument, 0, help, 0    \
    }
#define JSON_OPTION OPTION_("json", JSON, NULL, "Print the result as JSON")

static const struct command {
    char *name; /* as argp shows it; the command's word follows the space */
    const char *arguments, *help;
    int least_files, most_files, needs_output;
    struct argp_option options[3];
} commands[] = {
    [WT_SUMMARY] = {"wtrace",
                    "FILE\nwhy FILE\ndiff A B\ntimeline FILE -o OUT.json\nreport FILE [B] -o "
                    "OUT.html",
                    "Summarise a window trace or event rows. FILE may be gzip, or - for standard "
                    "input; FILE.ctx is read if it is there.\v"
                    "Commands, each with its own --help:\n"
                    "  why        say why windows or frames were slow\n"
                    "  diff       compare two runs\n"
                    "  timeline   write Trace Event JSON for Perfetto\n"
                    "  report     write a self-contained HTML page",
                    1,
                    1,
                    0,
                    {JSON_OPTION,
                     OPTION_("csv", CSV, "OUT", "Write every record or event as CSV instead")}},
    [WT_WHY] = {"wtrace why",
                "FILE",
                "Say why windows or frames were slow: a verdict, the causes and each outlier.",
                1,
                1,
                0,
                {JSON_OPTION}},
    [WT_DIFF] = {"wtrace diff",
                 "A B",
                 "Say how run B differs from run A, and where.",
                 2,
                 2,
                 0,
                 {JSON_OPTION, OPTION_("fail-above", FAIL_ABOVE, "PERCENT",
                                       "Exit with 1 if B is slower by more than PERCENT")}},
    [WT_TIMELINE] = {"wtrace timeline",
                     "FILE -o OUT.json",
                     "Write Trace Event JSON, which Perfetto's UI opens.",
                     1,
                     1,
                     1,
                     {OPTION_("output", 'o', "OUT", "The file to write; - is standard output")}},
    [WT_REPORT] = {"wtrace report",
                   "FILE [B] -o OUT.html",
                   "Write one self-contained HTML page; of two traces, their comparison.",
                   1,
                   2,
                   1,
                   {OPTION_("output", 'o', "OUT", "The page to write; - is standard output")}},
};

static double parse_percent(const char *text, struct argp_state *state)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0)
        argp_error(state, "--fail-above takes a percentage such as 5 or 2.5, not \"%s\"",
                   WT_PRINTABLE(text, 64));
    return percent;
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
    else if (options->file_count == 2 && !strcmp(options->files[0], "-") &&
             !strcmp(options->files[1], "-"))
        argp_error(state, "only one trace can come from standard input");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct wt_options *options = state->input;
    switch (key) {
    case JSON:
        options->json = 1;
        return 0;
    case CSV:
    case 'o':
        options->output = argument;
        return 0;
    case FAIL_ABOVE:
        options->fail_above = parse_percent(argument, state);
        return 0;
    case ARGP_KEY_ARG:
        if (options->file_count < commands[options->command].most_files)
            options->files[options->file_count++] = argument;
        else
            argp_error(state, "\"%s\" is one file too many%s", WT_PRINTABLE(argument, 256),
                       options->command ? ""
                                        : "; a command comes first: why, diff, timeline, report");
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
    for (size_t i = WT_WHY; argc > 1 && i < WT_COUNT_OF(commands); i++)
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
