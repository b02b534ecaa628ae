/* The command line and the STRATA_ variables. */
#ifndef ENGINE_OPTIONS_H
#define ENGINE_OPTIONS_H

#include "engine/model/make_model.h"
#include "engine/serve/serve.h"

enum command {
    COMMAND_SERVE,
    COMMAND_MAKE_MODEL,
    COMMAND_HELP,
    COMMAND_VERSION
};

struct options {
    enum command command;
    struct serve_settings serve;
    struct recipe recipe;
};

extern const char options_help[];

/* A failure is wrong usage. The options point into argv. */
bool options_parse(struct options *options, int argc, char **argv, struct failure *failure);

#endif
