/* Runs one command of `wtrace`. */
#ifndef WT_READER_COMMANDS_H
#define WT_READER_COMMANDS_H

#include <stdio.h>

#include "reader/options.h"

/* Results go to `out`. Returns 0, or -1 after a message. */
int wt_run_command(const struct wt_options *options, FILE *out);

#endif
