#include <locale.h>
#include <stdio.h>

#include "engine/kernels.h"
#include "engine/options.h"

static bool run(const struct options *options, struct fault *fault)
{
    switch (options->command) {
    case COMMAND_SERVE:
        return serve(&options->serve, fault);
    case COMMAND_MAKE_MODEL:
        return make_model(&options->recipe, fault);
    case COMMAND_HELP:
        fputs(options_help, stdout);
        break;
    case COMMAND_VERSION:
        printf("wtrace-engine " WTRACE_VERSION "\nkernels: %s\n", kernels_for_this_cpu()->name);
        break;
    }
    return output_flush(fault);
}

int main(int argc, char **argv)
{
    struct options options;
    struct fault fault;
    setlocale(LC_CTYPE, "C.UTF-8"); /* a model's text is UTF-8, whatever the user's locale */
    if (!options_parse(&options, argc, argv, &fault)) {
        fault_set(&fault, "%s; see wtrace-engine --help", fault.text);
        fault_print(&fault);
        return 2;
    }
    if (!run(&options, &fault)) {
        fault_print(&fault);
        return 1;
    }
    return 0;
}
