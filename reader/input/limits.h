/* The most that the reader keeps of one capture. It refuses more as soon as it sees it, since a
 * small gzip file can hold any amount. What is only streamed, as for --csv, has no such limit. */
#ifndef WT_READER_INPUT_LIMITS_H
#define WT_READER_INPUT_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

#define WT_LIMITS(X)                                                     \
    X(SPANS, 30000000, "windows or frames")                              \
    X(SLOW_FRAMES, 2000000, "slow frames")                               \
    X(COMPILES, 1000000, "compiles")                                     \
    X(REQUESTS, 1000000, "requests")                                     \
    X(EVENT_KINDS, 65536, "different event types, reasons and statuses") \
    X(LOADED_MIB, 512, "MiB of names, stacks and sums")                  \
    X(REPLAYED_MIB, 256, "MiB of different culprits, stacks and threads in its spans")

#define WT_LIMIT_(NAME, most, what) WT_LIMIT_##NAME,
enum wt_limit {
    WT_LIMITS(WT_LIMIT_)
};
#undef WT_LIMIT_

/* Whether `count` is past the limit. If so it says that, of the file with that name. */
bool wt_is_past(enum wt_limit limit, uint64_t count, const char *name);

#endif
