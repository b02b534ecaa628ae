#include "analysis/windows/stats.h"

#include <math.h>
#include <string.h>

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
    double tokens = wt_tally_tokens(&request->tally);
    request->rank.size = tokens > 0 ? request->tally.ms / tokens : 0;
    request->tally.is_batched = stats->is_batched;
    stats->prompted_requests += request->prompt_ms > 0;
    if (wt_count(stats->request_numbers))
        WT_TOP_ADD(&stats->requests, WT_LISTED_REQUESTS, request);
}

static void follow_request(struct wt_window_stats *stats, int32_t req)
{
    if (stats->request.req == req && wt_count(stats->request_numbers))
        return;
    end_request(stats);
    stats->request =
        (struct wt_request){.rank.order = wt_count(stats->request_numbers), .req = req};
    WT_ADD(&stats->request_numbers, int32_t) = req;
    stats->last_moves = -1;
}

static inline void rank_record(struct wt_top *top, size_t keep, const union wt_record *record,
                               uint64_t index)
{
    if (wt_top_wants(top, record->is.total))
        WT_TOP_ADD(top, keep, (&(struct wt_ranked_record){{record->is.total, index}, *record}));
}

/* One bin for each number up to 64, and then eight an octave. */
static size_t move_bin(double moves)
{
    return (size_t)(moves < 64 ? moves : fmin(64 + 8 * log2(moves / 64), WT_MOVE_BINS - 1));
}

static double moves_of(const union wt_record *record)
{
    return (double)(record->is.ram_moved + record->is.gpu_swapped);
}

static void add_to_series(struct wt_window_stats *stats, const union wt_record *record)
{
    double values[] = {
        [WT_VALUE_MS] = record->is.total, [WT_VALUE_TOKENS] = record->is.accepted + 1};
    wt_series_add(&stats->series, values, WT_N_WINDOW_VALUES);

    if (stats->last_moves >= 0) {
        struct wt_after_moves *bin = &stats->after_moves[move_bin(stats->last_moves)];
        bin->windows++;
        bin->moves += stats->last_moves;
        bin->file_reads += (double)record->is.file_reads;
    }
    stats->last_moves = moves_of(record);
}

static void add_brief(struct wt_window_stats *stats, const union wt_record *record, uint64_t index)
{
    while (wt_count(stats->briefs) < index)
        WT_ADD(&stats->briefs, struct wt_window_brief) = (struct wt_window_brief){0};
    struct wt_window_brief brief = {record->is.req, record->is.win,
                                    .moves = (float)moves_of(record),
                                    .file_reads = (float)record->is.file_reads};
    for (int phase = 0; phase < WT_N_PHASES; phase++)
        brief.phases[phase] = (float)wt_record_phases(record)[phase];
    brief.phases[WTRACE_OTHER] = (float)fmax(wt_record_other_ms(record), 0);
    WT_ADD(&stats->briefs, struct wt_window_brief) = brief;
}

static void add_detail(struct wt_window_stats *stats, const union wt_record *run, size_t count,
                       uint64_t index)
{
    size_t flawed = index - wt_count(stats->group_of);
    uint8_t *groups = wt_array_extend(&stats->group_of, 1, flawed + count);
    memset(groups, WT_N_GROUPS, flawed);
    for (size_t i = 0; i < count; i++, index++) {
        int group = group_index(&run[i]);
        groups[flawed + i] = (uint8_t)group;
        if (index >= stats->list_from && index < stats->list_until)
            rank_record(&stats->groups[group].longest, WT_LISTED, &run[i], index);
        if (group == 1 && stats->unknown_fields &&
            wt_knows_field(stats->unknown_fields, WT_POS_BIT) && index >= stats->list_from &&
            index < stats->list_until)
            wt_positions_add(&stats->positions, run[i].is.pos, run[i].is.run);
        if (group != WT_PROMPT_GROUP)
            add_to_series(stats, &run[i]);
        if (stats->keeps_briefs)
            add_brief(stats, &run[i], index);
    }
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
    double *totals = wt_array_extend(&stats->totals, sizeof *totals, count), longest = 0;
    uint64_t overfull = 0;
    for (size_t i = 0; i < count; i++) {
        totals[i] = run[i].is.total;
        longest = totals[i] > longest ? totals[i] : longest;
        overfull += wt_record_other_ms(&run[i]) < -0.01 * (totals[i] + 1);
    }
    stats->overfull += overfull;
    return longest;
}

void wt_window_stats_add(struct wt_window_stats *stats, const union wt_record *run, size_t count,
                         uint64_t index)
{
    struct wt_request *request = &stats->request;
    struct wt_window_sums sums = sums_of_run(run, count);
    double longest = add_totals(stats, run, count);
    add_to_groups(stats, run, count);
    follow_request(stats, run->is.req);
    if (stats->in_detail)
        add_detail(stats, run, count, index);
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
        rank_record(&stats->slowest, WT_SLOWEST, &run[i], index + i);
}

static int by_number(const void *a, const void *b)
{
    return WT_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

static int by_place(const void *a, const void *b)
{
    return WT_ORDER(((const struct wt_rank *)a)->order, ((const struct wt_rank *)b)->order);
}

static uint64_t count_distinct(GArray *numbers)
{
    const int32_t *number = WT_FIRST(numbers, int32_t);
    size_t rising = 1, count = wt_count(numbers);
    while (rising < count && number[rising - 1] < number[rising])
        rising++;
    if (rising < count)
        wt_array_sort(numbers, by_number);
    uint64_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += !i || number[i] != number[i - 1];
    return distinct;
}

void wt_window_stats_finish(struct wt_window_stats *stats)
{
    end_request(stats);
    stats->decode.unknown_fields = stats->prompt.unknown_fields = stats->unknown_fields;
    stats->all = stats->decode;
    add_sums(&stats->all, &stats->prompt);
    stats->request_count = count_distinct(stats->request_numbers);
    wt_top_settle(&stats->requests, WT_LISTED_REQUESTS);
    wt_array_sort(stats->requests.items, by_place);
    wt_top_settle(&stats->slowest, WT_SLOWEST);
    for (int i = 0; i < WT_N_GROUPS; i++) {
        wt_top_settle(&stats->groups[i].longest, WT_LISTED);
        stats->groups[i].tally.is_batched = stats->is_batched;
    }
}

size_t wt_copy_decode_totals(double *to, const struct wt_window_stats *stats,
                             const double *divisors)
{
    const double *total = WT_FIRST(stats->totals, double);
    size_t count = 0;
    WT_EACH (const uint8_t, group, stats->group_of) {
        if (*group < WT_PROMPT_GROUP)
            to[count++] = divisors ? *total / fmax(divisors[*group], 1e-9) : *total;
        total += *group != WT_N_GROUPS;
    }
    return count;
}

struct wt_percentiles wt_window_percentiles(const struct wt_window_stats *stats)
{
    /* Only the detail needs the totals to stay in order. */
    GArray *copy = stats->in_detail && stats->totals ? g_array_copy(stats->totals) : NULL;
    struct wt_percentiles found = wt_percentiles(copy ? copy : stats->totals);
    wt_array_free(&copy);
    return found;
}

void wt_window_stats_free(struct wt_window_stats *stats)
{
    for (int i = 0; i < WT_N_GROUPS; i++)
        wt_array_free(&stats->groups[i].longest.items);
    wt_array_free(&stats->totals);
    wt_array_free(&stats->slowest.items);
    wt_array_free(&stats->requests.items);
    wt_array_free(&stats->request_numbers);
    wt_array_free(&stats->group_of);
    wt_array_free(&stats->series.buckets);
    wt_array_free(&stats->briefs);
}

double wt_tally_acceptance(const struct wt_tally *tally)
{
    return tally->is_batched ? NAN
                             : fmax((double)tally->accepted, 0) /
                                   fmax((double)tally->T - (double)tally->windows, 0);
}

double wt_sums_phase(const struct wt_window_sums *sums, int phase)
{
    const double *phases = sums->ms + 2;
    if (phase != WTRACE_OTHER)
        return wt_knows_field(sums->unknown_fields, WT_PHASE_BIT(phase)) ? phases[phase] : NAN;
    double other = wt_sums_ms(sums);
    for (int i = 0; i < WT_N_PHASES; i++)
        other -= phases[i];
    return fabs(other) > 1e-9 * wt_sums_ms(sums) ? other : 0; /* less is rounding */
}

double wt_sums_counter(const struct wt_window_sums *sums, int counter)
{
    if (!wt_knows_field(sums->unknown_fields, WT_COUNTER_BIT(counter)))
        return NAN;
    if (counter < WT_N_SUMS)
        return sums->ms[2 + WT_N_PHASES + counter];
    if (counter == WTRACE_RAM_STAGED) /* each window that did not count it has added -1 */
        return sums->staged_unknown < sums->windows
                   ? sums->counts[STAGED] + (double)sums->staged_unknown
                   : NAN;
    return sums->counts[WT_COUNT_INDEX(counter)];
}

double wt_mean_counter(const struct wt_window_sums *sums, int counter)
{
    uint64_t counted = sums->windows - (counter == WTRACE_RAM_STAGED ? sums->staged_unknown : 0);
    return wt_sums_counter(sums, counter) / (double)counted;
}

GArray *wt_rank_phases(const struct wt_window_sums *sums)
{
    GArray *phases = NULL;
    for (int phase = 0; phase <= WTRACE_OTHER; phase++)
        if (wt_sums_phase(sums, phase) > 0)
            WT_ADD(&phases, struct wt_phase_time) =
                (struct wt_phase_time){wt_sums_phase(sums, phase), wt_phase_names[phase]};
    wt_keep_largest(phases, SIZE_MAX);
    return phases;
}
