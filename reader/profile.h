/* `wtrace profile`: the critical paths as folded stacks, for flamegraph.pl and speedscope. */
#ifndef WT_READER_PROFILE_H
#define WT_READER_PROFILE_H

#include <stdio.h>

#include "analysis/why/breakdown.h"

/* A line for each stack: the process, the thread, the frames from the outermost, what it waited
 * for if it did, and microseconds. Returns how many lines it wrote. */
uint64_t wt_write_profile(FILE *out, const struct wt_run *run, const struct wt_breakdown *breakdown,
                          bool only_slow);

#endif
