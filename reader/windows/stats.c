#include "reader/windows/stats.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reader/base/message.h"

#define STAGED WT_COUNT_INDEX(WTRACE_RAM_STAGED)

static int group_index(const union wt_record *record)
{
    if (wt_record_is_prompt(record))
        return WT_PROMPT_GROUP;
    int group = record->is.T;
    if (group > WT_EXACT_T)
        group = WT_EXACT_T + 32 - __builtin_clz((unsigned)(group - 1) / WT_EXACT_T);
    return group;
}

static void add_sums(struct wt_window_sums *restrict sums, const union wt_record *restrict record)
{
    sums->windows++;
    sums->T += record->is.T;
    sums->accepted += record->is.accepted;
    sums->staged_unknown += record->is.ram_staged < 0;
#pragma GCC unroll 16
    for (int i = 0; i < WT_N_TIMES; i++)
        sums->ms[i] += record->ms[i];
#pragma GCC unroll 16
    for (int i = 0; i < WT_N_COUNTS; i++)
        sums->counts[i] += (double)record->counts[i];
}

static void add_tally(struct wt_tally *tally, const struct wt_window *window)
{
    tally->windows++;
    tally->drafts += (uint64_t)(window->T - (window->T > 0));
    tally->accepted += window->accepted;
    tally->ms += window->total;
}

static void end_request(struct wt_window_stats *stats)
{
    struct wt_request *request = &stats->request;
    double tokens = (double)request->tally.accepted + (double)request->tally.windows;
    request->rank.size = tokens > 0 ? request->tally.ms / tokens : 0;
    stats->prompted_requests += request->prompt_ms > 0;
    if (stats->request_numbers.count)
        WT_OFFER(&stats->requests, WT_LISTED_REQUESTS, request);
}

static void add_to_request(struct wt_window_stats *stats, const union wt_record *record)
{
    struct wt_request *request = &stats->request;
    if (request->req != record->is.req || !stats->request_numbers.count) {
        end_request(stats);
        *request =
            (struct wt_request){.rank.order = stats->request_numbers.count, .req = record->is.req};
        WT_ADD(&stats->request_numbers, int32_t) = record->is.req;
        stats->last_moves = -1;
    }
    if (wt_record_is_prompt(record)) {
        request->prompt_ms += record->is.total;
        return;
    }
    add_tally(&request->tally, &record->is);
    request->file_reads += (double)record->is.file_reads;
    request->max_ms = record->is.total > request->max_ms ? record->is.total : request->max_ms;
}

static void offer(struct wt_top *top, size_t keep, const union wt_record *record, uint64_t index)
{
    if (wt_top_wants(top, record->is.total))
        WT_OFFER(top, keep, (&(struct wt_ranked_record){{record->is.total, index}, *record}));
}

/* One bin for each number up to 64, and then eight an octave. */
static size_t move_bin(double moves)
{
    return (size_t)(moves < 64 ? moves : fmin(64 + 8 * log2(moves / 64), WT_MOVE_BINS - 1));
}

static void add_to_series(struct wt_window_stats *stats, const union wt_record *record,
                          uint64_t index)
{
    double values[WT_N_WINDOW_VALUES];
    memcpy(values, wt_record_phases(record), WT_N_PHASES * sizeof *values);
    values[WTRACE_OTHER] = fmax(wt_record_other_ms(record), 0);
    values[WT_VALUE_MS] = record->is.total;
    values[WT_VALUE_TOKENS] = record->is.accepted + 1;
    values[WT_VALUE_MOVES] = (double)(record->is.ram_moved + record->is.gpu_swapped);
    values[WT_VALUE_FILE_READS] = (double)record->is.file_reads;
    wt_series_add(&stats->series, index, record->is.total, values, WT_N_WINDOW_VALUES);

    if (stats->last_moves >= 0) {
        struct wt_after_moves *bin = &stats->after_moves[move_bin(stats->last_moves)];
        bin->windows++;
        bin->moves += stats->last_moves;
        bin->file_reads += values[WT_VALUE_FILE_READS];
    }
    stats->last_moves = values[WT_VALUE_MOVES];
}

static void add_detail(struct wt_window_stats *stats, const union wt_record *record, uint64_t index)
{
    int group = group_index(record);
    while (stats->group_of.count < index)
        WT_ADD(&stats->group_of, uint8_t) = WT_N_GROUPS;
    WT_ADD(&stats->group_of, uint8_t) = (uint8_t)group;
    WT_ADD(&stats->groups[group].totals, double) = record->is.total;
    offer(&stats->groups[group].longest, WT_LISTED, record, index);
    if (group != WT_PROMPT_GROUP)
        add_to_series(stats, record, index);
}

static void add(struct wt_window_stats *stats, const union wt_record *record, uint64_t index)
{
    const struct wt_window *window = &record->is;
    struct wt_group *group = &stats->groups[group_index(record)];
    if (!group->tally.windows || window->T < group->least_T)
        group->least_T = window->T;
    if (window->T > group->most_T)
        group->most_T = window->T;
    add_tally(&group->tally, window);
    add_sums(wt_record_is_prompt(record) ? &stats->prompt : &stats->decode, record);
    add_to_request(stats, record);
    WT_ADD(&stats->totals, double) = window->total;
    stats->overfull += wt_record_other_ms(record) < -0.01 * (window->total + 1);
    if (!wt_record_is_prompt(record))
        offer(&stats->slowest, WT_SLOWEST, record, index);
}

static struct wt_window_sums sum_of(struct wt_window_sums sums, const struct wt_window_sums *more)
{
    sums.windows += more->windows;
    sums.staged_unknown += more->staged_unknown;
    sums.T += more->T;
    sums.accepted += more->accepted;
    for (int i = 0; i < WT_N_TIMES; i++)
        sums.ms[i] += more->ms[i];
    for (int i = 0; i < WT_N_COUNTS; i++)
        sums.counts[i] += more->counts[i];
    return sums;
}

static int by_number(const void *a, const void *b)
{
    return WT_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

static int by_place(const void *a, const void *b)
{
    return WT_ORDER(((const struct wt_rank *)a)->order, ((const struct wt_rank *)b)->order);
}

static uint64_t count_distinct(struct wt_vec *numbers)
{
    const int32_t *number = numbers->items;
    size_t rising = 1;
    while (rising < numbers->count && number[rising - 1] < number[rising])
        rising++;
    if (rising < numbers->count)
        wt_vec_sort(numbers, sizeof *number, by_number);
    uint64_t distinct = 0;
    for (size_t i = 0; i < numbers->count; i++)
        distinct += !i || number[i] != number[i - 1];
    return distinct;
}

int wt_window_stats_read(struct wt_window_stats *stats, struct wt_trace *trace, int detail)
{
    for (const union wt_record *record; (record = wt_trace_sound_record(trace));) {
        add(stats, record, trace->records - 1);
        if (detail)
            add_detail(stats, record, trace->records - 1);
    }
    end_request(stats);
    stats->all = sum_of(stats->decode, &stats->prompt);
    stats->request_count = count_distinct(&stats->request_numbers);
    wt_top_settle(&stats->requests, WT_LISTED_REQUESTS, sizeof(struct wt_request));
    wt_vec_sort(&stats->requests.items, sizeof(struct wt_request), by_place);
    wt_top_settle(&stats->slowest, WT_SLOWEST, sizeof(struct wt_ranked_record));
    if (stats->overfull)
        wt_note(&trace->notes, "%s: records whose phases add up to more than their total: %" PRIu64,
                trace->source.name, stats->overfull);
    return wt_trace_finish(trace);
}

void wt_window_stats_free(struct wt_window_stats *stats)
{
    for (int i = 0; i < WT_N_GROUPS; i++) {
        wt_vec_free(&stats->groups[i].totals);
        wt_vec_free(&stats->groups[i].longest.items);
    }
    wt_vec_free(&stats->totals);
    wt_vec_free(&stats->slowest.items);
    wt_vec_free(&stats->requests.items);
    wt_vec_free(&stats->request_numbers);
    wt_vec_free(&stats->group_of);
    wt_vec_free(&stats->series.buckets);
}

double wt_sums_phase(const struct wt_window_sums *sums, const struct wt_trace *trace, int phase)
{
    const double *phases = sums->ms + 2;
    if (phase != WTRACE_OTHER)
        return wt_trace_knows(trace, WT_PHASE_BIT(phase)) ? phases[phase] : NAN;
    double other = wt_sums_ms(sums);
    for (int i = 0; i < WT_N_PHASES; i++)
        other -= phases[i];
    return fabs(other) > 1e-9 * wt_sums_ms(sums) ? other : 0; /* less is rounding */
}

double wt_sums_counter(const struct wt_window_sums *sums, const struct wt_trace *trace, int counter)
{
    if (!wt_trace_knows(trace, WT_COUNTER_BIT(counter)))
        return NAN;
    if (counter < WT_N_SUMS)
        return sums->ms[2 + WT_N_PHASES + counter];
    if (counter == WTRACE_RAM_STAGED) /* each window that did not count it has added -1 */
        return sums->staged_unknown < sums->windows
                   ? sums->counts[STAGED] + (double)sums->staged_unknown
                   : NAN;
    return sums->counts[WT_COUNT_INDEX(counter)];
}
