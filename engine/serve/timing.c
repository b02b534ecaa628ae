#include "engine/serve/timing.h"

#include <stdio.h>
#include <time.h>

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void timing_start(struct timing *timing, bool on)
{
    *timing = (struct timing){.on = on, .phase = WTRACE_OTHER};
    if (on)
        timing->start_ns = timing->mark_ns = now_ns();
}

void timing_phase(struct timing *timing, enum wtrace_phase phase)
{
    if (!timing->on)
        return;
    const uint64_t now = now_ns();
    timing->phase_ns[timing->phase] += now - timing->mark_ns;
    timing->mark_ns = now;
    timing->phase = phase;
}

void timing_window(struct timing *timing, size_t verified, size_t emitted)
{
    timing->windows++;
    timing->verified += verified;
    timing->emitted += emitted;
    timing_phase(timing, WTRACE_OTHER);
}

void timing_print(const struct timing *timing)
{
    if (!timing->on || !timing->windows)
        return;
    const double windows = (double)timing->windows;
    const double decode_ms = (double)(timing->mark_ns - timing->start_ns) / 1e6;
    const uint64_t *ns = timing->phase_ns;
    fprintf(stderr,
            "strata decode timing: %zu windows, avg T %.2f, %.2f tokens/window, %.2f ms/window, "
            "verify %.3f ms, commit %.3f ms, draft %.3f ms, decode %.4f ms\n",
            timing->windows, (double)timing->verified / windows, (double)timing->emitted / windows,
            decode_ms / windows, (double)ns[WTRACE_RUN] / 1e6 / windows,
            (double)ns[WTRACE_COMMIT] / 1e6 / windows, (double)ns[WTRACE_DRAFT] / 1e6 / windows,
            decode_ms);
}
