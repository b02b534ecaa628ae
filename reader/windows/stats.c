#include "reader/windows/stats.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reader/base/message.h"

#define LONGEST_RUN 64 /* records, which stay in the L1 cache for the loops over them */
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

/* Each sum is kept in a register over the run, which is too short for a count to overflow. */
static struct wt_window_sums sums_of_run(const union wt_record *run, size_t count)
{
    struct wt_window_sums sums = {.windows = count};
    int64_t counts[WT_N_COUNTS] = {0};
    for (const union wt_record *record = run; record < run + count; record++) {
        sums.T += record->is.T;
        sums.accepted += record->is.accepted;
        sums.staged_unknown += record->is.ram_staged < 0;
#pragma GCC unroll 16
        for (int i = 1; i < WT_N_TIMES; i++) /* `t` has no sum */
            sums.ms[i] += record->ms[i];
    }
    for (const union wt_record *record = run; record < run + count; record++) {
#pragma GCC unroll 16
        for (int i = 0; i < WT_N_COUNTS; i++)
            counts[i] += record->counts[i];
    }
    for (int i = 0; i < WT_N_COUNTS; i++)
        sums.counts[i] = (double)counts[i];
    return sums;
}

static void add_sums(struct wt_window_sums *sums, const struct wt_window_sums *more)
{
    sums->windows += more->windows;
    sums->staged_unknown += more->staged_unknown;
    sums->T += more->T;
    sums->accepted += more->accepted;
    for (int i = 0; i < WT_N_TIMES; i++)
        sums->ms[i] += more->ms[i];
    for (int i = 0; i < WT_N_COUNTS; i++)
        sums->counts[i] += more->counts[i];
}

static void add_tally(struct wt_tally *tally, const struct wt_window *window)
{
    tally->windows++;
    tally->T += window->T;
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

static void follow_request(struct wt_window_stats *stats, int32_t req)
{
    if (stats->request.req == req && stats->request_numbers.count)
        return;
    end_request(stats);
    stats->request = (struct wt_request){.rank.order = stats->request_numbers.count, .req = req};
    WT_ADD(&stats->request_numbers, int32_t) = req;
    stats->last_moves = -1;
}

static inline void offer(struct wt_top *top, size_t keep, const union wt_record *record,
                         uint64_t index)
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

static void add_to_groups(struct wt_window_stats *stats, const union wt_record *run, size_t count)
{
    for (const union wt_record *record = run; record < run + count; record++) {
        struct wt_group *group = &stats->groups[group_index(record)];
        if (!group->tally.windows || record->is.T < group->least_T)
            group->least_T = record->is.T;
        if (record->is.T > group->most_T)
            group->most_T = record->is.T;
        add_tally(&group->tally, &record->is);
    }
}

/* Returns the longest total. */
static double add_totals(struct wt_window_stats *stats, const union wt_record *run, size_t count)
{
    double *totals = wt_vec_extend(&stats->totals, sizeof *totals, count), longest = 0;
    uint64_t overfull = 0;
    for (size_t i = 0; i < count; i++) {
        totals[i] = run[i].is.total;
        longest = totals[i] > longest ? totals[i] : longest;
        overfull += wt_record_other_ms(&run[i]) < -0.01 * (totals[i] + 1);
    }
    stats->overfull += overfull;
    return longest;
}

static void add_run(struct wt_window_stats *stats, const union wt_record *run, size_t count,
                    uint64_t index)
{
    struct wt_request *request = &stats->request;
    struct wt_window_sums sums = sums_of_run(run, count);
    double longest = add_totals(stats, run, count);
    add_to_groups(stats, run, count);
    follow_request(stats, run->is.req);
    add_sums(wt_record_is_prompt(run) ? &stats->prompt : &stats->decode, &sums);
    if (wt_record_is_prompt(run)) {
        request->prompt_ms += wt_sums_ms(&sums);
        return;
    }
    request->tally.windows += count;
    request->tally.T += sums.T;
    request->tally.accepted += sums.accepted;
    request->tally.ms += wt_sums_ms(&sums);
    request->file_reads += sums.counts[WT_COUNT_INDEX(WTRACE_FILE_READS)];
    request->max_ms = fmax(request->max_ms, longest);
    for (size_t i = 0; i < count && wt_top_wants(&stats->slowest, longest); i++)
        offer(&stats->slowest, WT_SLOWEST, &run[i], index + i);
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
    size_t count;
    for (const union wt_record *run; (run = wt_trace_run(trace, LONGEST_RUN, &count));) {
        uint64_t index = trace->records - count;
        add_run(stats, run, count, index);
        for (size_t i = 0; detail && i < count; i++)
            add_detail(stats, &run[i], index + i);
    }
    end_request(stats);
    stats->all = stats->decode;
    add_sums(&stats->all, &stats->prompt);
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

double wt_mean_counter(const struct wt_window_sums *sums, const struct wt_trace *trace, int counter)
{
    uint64_t counted = sums->windows - (counter == WTRACE_RAM_STAGED ? sums->staged_unknown : 0);
    return wt_sums_counter(sums, trace, counter) / (double)counted;
}
