#include "analysis/windows/record.h"

#define NAME_(NAME, name) #name,

_Static_assert(sizeof(union wt_record) == sizeof(struct wt_window), "the arrays cover the record");

const char *const wt_phase_names[] = {WTRACE_PHASES(NAME_) "other"};
const char *const wt_counter_names[] = {WTRACE_SUMS(NAME_) WTRACE_COUNTS(NAME_)};

const char *wt_time_name(int time)
{
    static const char *const names[] = {"t", "total", WTRACE_PHASES(NAME_) WTRACE_SUMS(NAME_)};
    return names[time];
}

const char *wt_record_flaw(const union wt_record *record)
{
    if (record->is.T < 0 || record->is.T > WT_MAX_TOKENS)
        return "T";
    if (record->is.accepted < -1 || record->is.accepted > WT_MAX_TOKENS)
        return "accepted"; /* -1 is a window that emitted nothing */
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
