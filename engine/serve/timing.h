/* The STRATA_DECODE_TIMING line of one request. It reads the clock itself, and only when it is on,
 * so it is a check on the trace. */
#ifndef ENGINE_TIMING_H
#define ENGINE_TIMING_H

#include <stdbool.h>
#include <stddef.h>
#include <wtrace.h>

struct timing {
    bool on;
    size_t windows, verified, emitted;
    enum wtrace_phase phase;
    uint64_t start_ns, mark_ns, phase_ns[WTRACE_OTHER + 1];
};

/* Just before the first window. */
void timing_start(struct timing *timing, bool on);
void timing_phase(struct timing *timing, enum wtrace_phase phase);
/* At the end of each window's work. */
void timing_window(struct timing *timing, size_t verified, size_t emitted);
void timing_print(const struct timing *timing);

#endif
