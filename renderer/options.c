#include "renderer/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/error.h"
#include "renderer/pipeline_cache.h"
#include "renderer/workers.h"

static const struct number {
    const char *name;
    size_t offset;
    uint64_t initial, least, most;
    const char *help;
} numbers[] = {
#define NUMBER(name, field, ...)                           \
    {                                                      \
        name, offsetof(struct options, field), __VA_ARGS__ \
    }
    NUMBER("frames", frames, 600, 0, UINT64_MAX, "frames to draw; 0 runs until a signal"),
    NUMBER("draws", draws, 400, 1, 1000000, "draws in a frame"),
    NUMBER("seed", seed, 1, 0, UINT64_MAX, "picks the scene"),
    NUMBER("fps", fps, 0, 0, 10000, "limit the frame rate; 0 does not"),
    NUMBER("width", width, 512, 1, 4096, "of the picture"),
    NUMBER("height", height, 256, 1, 4096, "of the picture"),
    NUMBER("new-every", new_every, 15, 0, UINT64_MAX, "frames between state changes; 0 for none"),
    NUMBER("custom-every", custom_every, 20, 0, UINT64_MAX,
           "every Nth new state has no ubershader; 0 for none"),
    NUMBER("library", library, 16, 1, 100000, "functions that each specialised shader includes"),
    NUMBER("workers", workers, 2, 1, WORKERS_MOST, "threads that compile shaders"),
    NUMBER("pipelines", pipelines, 16, PIPELINE_CACHE_LEAST, PIPELINE_CACHE_MOST,
           "entries in the pipeline cache"),
};

/* getopt_long returns a number's index, or one of these. */
enum {
    N_NUMBERS = sizeof numbers / sizeof *numbers,
    HYBRID = N_NUMBERS,
    FIFO,
    CACHE_DIR,
    PNG,
    VERSION,
    HELP = 'h'
};

static const struct option others[] = {
    {"hybrid", required_argument, NULL, HYBRID},
    {"fifo", no_argument, NULL, FIFO},
    {"cache-dir", required_argument, NULL, CACHE_DIR},
    {"png", required_argument, NULL, PNG},
    {"version", no_argument, NULL, VERSION},
    {"help", no_argument, NULL, HELP},
    {0},
};

static void print_help(void)
{
    puts("Usage: wtrace-renderer [OPTION]...\n"
         "Draws a scene whose shaders keep changing, without a display, and prints its frame "
         "times.\n\n"
         "  --hybrid on|off|only  on: draw with an ubershader while a shader compiles (default);\n"
         "                        off: compile on demand; only: keep to the ubershaders\n"
         "  --cache-dir DIR       keep compiled SPIR-V there between runs\n"
         "  --png FILE            save the last frame");
    for (const struct number *number = numbers; number < numbers + N_NUMBERS; number++)
        printf("  --%s %-*s%s (default %" PRIu64 ")\n", number->name,
               19 - (int)strlen(number->name), "N", number->help, number->initial);
    puts("  --fifo                a required compile waits its turn behind speculative ones\n"
         "  --help, --version\n\n"
         "Trace it with `wtrace-bpf -o run.csv -- wtrace-renderer`, or set\n"
         "XEMU_VK_HYBRID_TRACE=run.csv to have it write its slow frames itself.");
}

static uint64_t *field(struct options *options, const struct number *number)
{
    return (uint64_t *)((char *)options + number->offset);
}

static bool parse_number(struct options *options, const struct number *number, const char *text)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < number->least ||
        value > number->most)
        return FAIL("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    number->name, number->least, number->most, text);
    *field(options, number) = value;
    return true;
}

static bool parse_hybrid(struct options *options, const char *text)
{
    static const char *const names[] = {
        [HYBRID_ON] = "on", [HYBRID_OFF] = "off", [HYBRID_ONLY] = "only"};
    for (enum hybrid mode = HYBRID_ON; mode <= HYBRID_ONLY; mode++) {
        options->hybrid = mode;
        if (strcmp(text, names[mode]) == 0)
            return true;
    }
    return FAIL("--hybrid takes on, off or only, not '%s'", text);
}

static bool parse_option(struct options *options, int code, const char *text)
{
    switch (code) {
    case HYBRID:
        return parse_hybrid(options, text);
    case FIFO:
        options->fifo = true;
        return true;
    case CACHE_DIR:
        options->cache_dir = text;
        return true;
    case PNG:
        options->png = text;
        return true;
    default: /* getopt_long has reported any code that is not a number's */
        return code < N_NUMBERS && parse_number(options, &numbers[code], text);
    }
}

enum options_outcome options_parse(struct options *options, int argc, char **argv)
{
    struct option known[N_NUMBERS + sizeof others / sizeof *others];
    *options = (struct options){0};
    for (int i = 0; i < N_NUMBERS; i++) {
        known[i] = (struct option){numbers[i].name, required_argument, NULL, i};
        *field(options, &numbers[i]) = numbers[i].initial;
    }
    memcpy(known + N_NUMBERS, others, sizeof others);

    bool ok = true;
    for (int code; ok && (code = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (code == HELP)
            print_help();
        if (code == VERSION)
            puts("wtrace-renderer " WTRACE_VERSION);
        if (code == HELP || code == VERSION)
            return OPTIONS_ANSWERED;
        ok = parse_option(options, code, optarg);
    }
    if (ok && optind < argc)
        ok = FAIL("unexpected argument '%s'", argv[optind]);
    if (!ok)
        fputs("Try 'wtrace-renderer --help'.\n", stderr);
    return ok ? OPTIONS_RUN : OPTIONS_WRONG;
}
