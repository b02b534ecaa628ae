/* The tracer's own clock. */
#ifndef WT_LOADER_CLOCK_H
#define WT_LOADER_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "format/units.h"

static inline uint64_t wt_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * WT_SECOND + (uint64_t)now.tv_nsec;
}

#endif
