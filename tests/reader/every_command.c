#include "tests/reader/every_command.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/base/array.h"
#include "reader/commands.h"

static char folder[] = "/tmp/wtrace-fuzz-XXXXXX", trace_path[64], ctx_path[64];

static void remove_folder(void)
{
    unlink(trace_path);
    unlink(ctx_path);
    rmdir(folder);
}

static FILE *set_up(void)
{
    snprintf(trace_path, sizeof trace_path, "%s/trace", mkdtemp(folder));
    snprintf(ctx_path, sizeof ctx_path, "%s/trace.ctx", folder);
    atexit(remove_folder);
    return fopen("/dev/null", "w");
}

static void write_file(const char *path, struct bytes start, struct bytes rest)
{
    unlink(path);
    FILE *file = fopen(path, "w");
    fwrite(start.data, 1, start.size, file);
    fwrite(rest.data, 1, rest.size, file);
    if (fclose(file))
        abort();
}

void run_every_command(struct bytes trace, struct bytes ctx_start, struct bytes ctx_rest)
{
    static const struct wt_options commands[] = {
        {.command = WT_SUMMARY, .file_count = 1},
        {.command = WT_SUMMARY, .file_count = 1, .output = "/dev/null"},
        {.command = WT_WHY, .file_count = 1},
        {.command = WT_WHY,
         .file_count = 1,
         .json = true,
         .times.at = {WT_TIME_INTO_CAPTURE, 1, false}},
        {.command = WT_FRAMES, .file_count = 1, .json = true},
        {.command = WT_REQUESTS, .file_count = 1},
        {.command = WT_WHY, .file_count = 1, .has_request = true},
        {.command = WT_PROFILE, .file_count = 1, .output = "/dev/null"},
        {.command = WT_DIFF, .file_count = 2},
        {.command = WT_TIMELINE, .file_count = 1, .output = "/dev/null"},
        {.command = WT_REPORT, .file_count = 1, .output = "/dev/null"},
    };
    static FILE *out;
    out = out ? out : set_up();
    write_file(trace_path, trace, (struct bytes){"", 0});
    if (ctx_start.size + ctx_rest.size)
        write_file(ctx_path, ctx_start, ctx_rest);
    else
        unlink(ctx_path);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        struct wt_options options = commands[i];
        options.files[0] = options.files[1] = trace_path;
        if (wt_run_command(&options, out) && !i)
            return; /* the others would refuse it in the same place */
    }
}
