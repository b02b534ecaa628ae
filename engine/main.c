#include <locale.h>
#include <stdio.h>

#include "engine/compute/kernels.h"
#include "engine/options.h"

static bool run(const struct options *options, struct failure *failure)
{
    switch (options->command) {
    case COMMAND_SERVE:
        return serve(&options->serve, failure);
    case COMMAND_MAKE_MODEL:
        return make_model(&options->recipe, failure);
    case COMMAND_HELP:
        fputs(options_help, stdout);
        break;
    case COMMAND_VERSION:
        printf("wtrace-engine " WTRACE_VERSION "\nkernels: %s\n", kernels_for_this_cpu()->name);
        break;
    }
    return output_flush(failure);
}

int main(int argc, char **argv)
{
    struct options options;
    struct failure failure;
    setlocale(LC_CTYPE, "C.UTF-8"); /* a model's text is UTF-8, whatever the user's locale */
    if (!options_parse(&options, argc, argv, &failure)) {
        failure_set(&failure, "%s; see wtrace-engine --help", failure.text);
        failure_print(&failure);
        return 2;
    }
    if (!run(&options, &failure)) {
        failure_print(&failure);
        return 1;
    }
    return 0;
}
