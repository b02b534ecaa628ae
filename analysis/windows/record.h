/* A window record seen as arrays, and the names and limits of its fields. */
#ifndef WT_ANALYSIS_WINDOWS_RECORD_H
#define WT_ANALYSIS_WINDOWS_RECORD_H

#include "format/window.h"

#define WT_N_PHASES WTRACE_OTHER
#define WT_N_SUMS WTRACE_VRAM_HITS
#define WT_N_COUNTS (WTRACE_N_COUNTERS - WT_N_SUMS)
#define WT_N_TIMES (2 + WT_N_PHASES + WT_N_SUMS)
#define WT_COUNT_INDEX(counter) ((counter)-WT_N_SUMS)

#define WT_MAX_MS 1e10 /* just over the 2^53 ns at which the writers clamp */
#define WT_MAX_COUNT (1LL << 48)
#define WT_MAX_TOKENS (1 << 24)

union wt_record {
    struct wt_window is;
    uint64_t words[sizeof(struct wt_window) / sizeof(uint64_t)];
    struct {
        char head[offsetof(struct wt_window, t)];
        double ms[WT_N_TIMES]; /* t, total, the phases and the sums */
        int64_t counts[WT_N_COUNTS];
    };
};

static inline const double *wt_record_phases(const union wt_record *record)
{
    return record->ms + 2;
}

static inline int wt_record_is_prompt(const union wt_record *record)
{
    return (record->is.flags & WTRACE_WITH_PROMPT) != 0;
}

/* What the phases leave of the total; negative if they exceed it. */
static inline double wt_record_other_ms(const union wt_record *record)
{
    const double *ms = wt_record_phases(record);
    _Static_assert(WT_N_PHASES == 8, "summed in pairs, which do not wait for each other");
    return record->is.total -
           (((ms[0] + ms[1]) + (ms[2] + ms[3])) + ((ms[4] + ms[5]) + (ms[6] + ms[7])));
}

/* Phases end with "other", at WTRACE_OTHER. Counters are the sums and then the counts. */
extern const char *const wt_phase_names[WT_N_PHASES + 1];
extern const char *const wt_counter_names[WTRACE_N_COUNTERS];

const char *wt_time_name(int time);

/* The first field that is NaN, negative or past its limit; NULL for a sound record. */
const char *wt_record_flaw(const union wt_record *record);

/* A quick test that nearly every sound record passes, and no other. It looks at the fields' bits
 * ORed together, which the compiler does in vectors. */
static inline int wt_record_is_plainly_sound(const union wt_record *record)
{
    const uint64_t *ms = &record->words[offsetof(struct wt_window, t) / sizeof *ms];
    const uint64_t *counts = ms + WT_N_TIMES;
    const uint64_t up_to_sign = (1ULL << 63) - ((1023ULL + 33) << 52); /* from 2^33 ms on */
    _Static_assert(WTRACE_RAM_STAGED == WTRACE_N_COUNTERS - 2, "it alone may be -1");
    uint64_t signs = ms[0] | (ms[0] + up_to_sign);
    for (int i = 1; i < WT_N_TIMES; i++)
        signs |= ms[i] | (ms[i] + up_to_sign);
    uint64_t count_bits = (counts[WT_N_COUNTS - 2] + 1) | counts[WT_N_COUNTS - 1];
    for (int i = 0; i < WT_N_COUNTS - 2; i++)
        count_bits |= counts[i];
    return !(signs >> 63) && count_bits < WT_MAX_COUNT &&
           ((uint32_t)record->is.T | (uint32_t)record->is.accepted) < WT_MAX_TOKENS;
}

#endif
