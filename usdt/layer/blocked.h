/* What time spent in a present or an acquire means. */
#ifndef WT_LAYER_BLOCKED_H
#define WT_LAYER_BLOCKED_H

#include <stdbool.h>
#include <stdint.h>

/* Longer than a refresh of the slowest displays (24 Hz). */
#define BLOCKED_LONGEST_REFRESH_US 50000

/* These calls also wait for unfinished rendering, and vsync must not excuse such a stall. */
static inline bool blocked_is_pacing(bool vsync, uint64_t us)
{
    return vsync && us < BLOCKED_LONGEST_REFRESH_US;
}

#endif
