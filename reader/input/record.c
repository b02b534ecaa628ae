#include "reader/input/record.h"

#include <string.h>

#define NAME_(NAME, name) #name,

_Static_assert(sizeof(union wt_record) == sizeof(struct wt_window), "the arrays cover the record");

const char *const wt_phase_names[] = {WTRACE_PHASES(NAME_) "other"};
const char *const wt_counter_names[] = {WTRACE_SUMS(NAME_) WTRACE_COUNTS(NAME_)};

const char *wt_time_name(int time)
{
    static const char *const names[] = {"t", "total", WTRACE_PHASES(NAME_) WTRACE_SUMS(NAME_)};
    return names[time];
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Doubles from 0 up are ordered as their bits are, so one sign bit can answer for every field. */
static int is_plainly_sound(const union wt_record *record)
{
    uint64_t sign = 0;
#pragma GCC unroll 16
    for (int i = 0; i < WT_N_TIMES; i++)
        sign |= bits_of(record->ms[i]) | (bits_of(WT_MAX_MS) - bits_of(record->ms[i]));
#pragma GCC unroll 16
    for (int i = 0; i < WT_N_COUNTS; i++) {
        uint64_t count = (uint64_t)record->counts[i];
        sign |= (count + (i == WT_COUNT_INDEX(WTRACE_RAM_STAGED))) | (WT_MAX_COUNT - count);
    }
    return !(sign >> 63);
}

const char *wt_record_flaw(const union wt_record *record)
{
    if (record->is.T < 0 || record->is.T > WT_MAX_TOKENS)
        return "T";
    if (record->is.accepted < -1 || record->is.accepted > WT_MAX_TOKENS)
        return "accepted"; /* -1 is a window that emitted nothing */
    if (is_plainly_sound(record))
        return NULL;
    for (int i = 0; i < WT_N_TIMES; i++)
        if (!(record->ms[i] >= 0 && record->ms[i] <= WT_MAX_MS))
            return wt_time_name(i);
    for (int i = 0; i < WT_N_COUNTS; i++) {
        int64_t least = i == WT_COUNT_INDEX(WTRACE_RAM_STAGED) ? -1 : 0;
        if (record->counts[i] < least || record->counts[i] > WT_MAX_COUNT)
            return wt_counter_names[WT_N_SUMS + i];
    }
    return NULL;
}
