/* The command line. */
#ifndef RENDERER_OPTIONS_H
#define RENDERER_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "renderer/route.h"

struct options {
    uint64_t frames, draws, seed, fps, width, height;
    uint64_t new_every, custom_every, library;
    uint64_t workers, pipelines;
    enum hybrid hybrid;
    bool fifo;
    const char *cache_dir, *png; /* NULL, or in argv */
};

enum options_outcome {
    OPTIONS_RUN,
    OPTIONS_ANSWERED, /* --help or --version */
    OPTIONS_WRONG
};

enum options_outcome options_parse(struct options *options, int argc, char **argv);

#endif
