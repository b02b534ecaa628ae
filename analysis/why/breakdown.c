#include "analysis/why/breakdown.h"

#include <math.h>

#include "format/rows.h"

#define KEPT_BURSTS 4096

struct pass {
    struct wt_breakdown *breakdown;
    const struct wt_run *run;
    size_t position;     /* among the spans that the norm was found from */
    size_t index, sound; /* the next window record, and how many sound ones came before it */
    bool after_late;
    struct wt_ctx_zones zones; /* the latest */
    struct wt_map records;     /* const union wt_record *, by index: those that can be listed */
    struct wt_map with_span;   /* the frames of the rows that the context has too */
    wt_span_visitor *visit;    /* with one, the spans are shown to it and not summed */
    void *visitor;
};

/* One span on its way through. `span` may have nothing but its stamps. */
struct judged {
    const struct wt_ctx_span *span;
    uint64_t number;
    double ms, expected_ms;
    enum wt_span_group group;
};

static enum wt_span_group group_of(const struct wt_norm *norm, size_t position, bool is_late)
{
    const struct wt_trend *trend = &norm->trend;
    if (is_late)
        return WT_SPANS_LATE;
    if (trend->kind && position >= trend->from && position < trend->until)
        return WT_SPANS_SLOWER;
    return trend->kind == WT_TREND_DRIFT && position >= trend->count / 3 ? WT_SPANS_BETWEEN
                                                                         : WT_SPANS_USUAL;
}

static double missed_beats(const struct judged *one)
{
    double late_ms = one->ms - fmax(one->expected_ms, 0);
    return one->group == WT_SPANS_LATE ? fmax(ceil(late_ms / one->expected_ms - 0.2), 1) : 0;
}

static void show(const struct pass *pass, const struct judged *one, struct wt_account account)
{
    const struct wt_ctx_span *span = one->span;
    if (span && !wt_range_overlaps(pass->run->evidence.range, span->start_ns, span->end_ns))
        return;
    const struct wt_ctx_zones *zones =
        pass->zones.count && pass->zones.frame == one->number ? &pass->zones : NULL;
    pass->visit(&(struct wt_judged_span){span, zones, one->number, one->ms, one->expected_ms,
                                         missed_beats(one), one->group, account},
                pass->visitor);
}

static void count_late(struct pass *pass, const struct judged *one,
                       const struct wt_account *account)
{
    struct wt_breakdown *breakdown = pass->breakdown;
    bool is_late = one->group == WT_SPANS_LATE, begins = is_late && !pass->after_late;
    pass->after_late = is_late;
    if (!is_late)
        return;
    double late_ms = one->ms - fmax(one->expected_ms, 0);
    breakdown->late_count++;
    breakdown->late_ms += late_ms;
    breakdown->stall_count += late_ms >= WT_STALL_MS;
    breakdown->freeze_count += wt_is_freeze(&breakdown->norm, one->ms, one->expected_ms);
    breakdown->missed_beats += missed_beats(one);
    if (begins && account && one->span->tid && wt_count(breakdown->bursts) < KEPT_BURSTS)
        WT_ADD(&breakdown->bursts, struct wt_burst) =
            (struct wt_burst){wt_to_ms(one->span->start_ns), wt_problem_ms(account) >= late_ms / 2
                                                                 ? wt_largest_problem(account)
                                                                 : wt_largest_cause(account)};
}

static void list(struct pass *pass, const struct judged *one, const struct wt_account *account)
{
    const union wt_record *const *record = wt_map_find(&pass->records, one->number);
    pass->breakdown->slow_count++;
    if (!wt_top_wants(&pass->breakdown->slow, one->ms) || (!record && !wt_run_is_frames(pass->run)))
        return;
    struct wt_slow_span slow = {.rank = {record ? (*record)->is.total : one->ms, one->number},
                                .expected_ms = one->expected_ms,
                                .is_late = one->group == WT_SPANS_LATE,
                                .is_loading = one->group == WT_SPANS_LOADING,
                                .account = *account,
                                .record = record ? *record : NULL};
    if (one->span)
        slow.span = *one->span;
    WT_TOP_ADD(&pass->breakdown->slow, WT_LISTED, &slow);
}

static void note_slower(struct wt_range *slower, const struct wt_ctx_span *span)
{
    if (!slower->to_ns)
        slower->from_ns = span->start_ns;
    slower->to_ns = span->end_ns;
}

static void add_span(struct pass *pass, const struct judged *one, bool is_listed)
{
    struct wt_breakdown *breakdown = pass->breakdown;
    const struct wt_ctx_span *span = one->span;
    struct wt_account account = wt_account_span(span, breakdown->norm.pace_ms);
    if (pass->visit) {
        show(pass, one, account);
        return;
    }
    breakdown->has_kernel |= (span->flags & WT_SPAN_HAS_USAGE) != 0;
    breakdown->has_paths |= (span->flags & WT_SPAN_HAS_PATH) != 0;
    if (one->group == WT_SPANS_SLOWER)
        note_slower(&breakdown->slower, span);
    if (!wt_range_overlaps(pass->run->evidence.range, span->start_ns, span->end_ns)) {
        if (one->group == WT_SPANS_USUAL)
            wt_profile_add_span(&breakdown->groups[WT_SPANS_OUTSIDE], span, &account);
        return;
    }
    wt_profile_add_span(&breakdown->groups[one->group], span, &account);
    if (pass->zones.frame == span->number)
        wt_profile_add_zones(&breakdown->groups[one->group], &pass->zones,
                             &pass->run->evidence.definitions);
    if (one->group != WT_SPANS_PROMPT) {
        wt_series_add(&breakdown->series, account.ms, WT_MAX_CAUSES);
        breakdown->vsync_ms += (double)span->declared_us[WTRACE_DECLARED_PACING] / 1e3;
        count_late(pass, one, &account);
    } else if (span->kind == WT_SPAN_PROMPT) {
        breakdown->prompt_count++;
    } else {
        struct wt_profile window = {0};
        wt_profile_add_span(&window, span, &account);
        wt_total_add(&breakdown->prompt_windows, &window.total);
        wt_profile_free(&window);
        is_listed = wt_problem_ms(&account) >= fmax(WT_STALL_MS, one->ms / 2);
    }
    if (is_listed || one->group == WT_SPANS_LATE)
        list(pass, one, &account);
}

/* ---- Windows: the records say which are late, and the spans say why. ---- */

/* Takes the next record. Its length is NaN if it is flawed. */
static struct judged judge_window(struct pass *pass, const struct wt_ctx_span *span)
{
    const struct wt_window_stats *stats = &pass->run->windows;
    const struct wt_norm *norm = &pass->breakdown->norm;
    int size = WT_AT(stats->group_of, uint8_t, pass->index);
    struct judged one = {span, pass->index++, NAN, NAN, WT_SPANS_PROMPT};
    if (size != WT_N_GROUPS)
        one.ms = WT_AT(stats->totals, double, pass->sound++);
    if (size >= WT_PROMPT_GROUP)
        return one;
    one.ms -= span ? fmin(wt_to_ms(span->usage.held_ns[WT_CAUSE_IDLE]), one.ms) : 0;
    one.expected_ms = wt_expected_ms(norm, norm->by_size_ms[size], pass->position);
    one.group = group_of(norm, pass->position++, wt_is_late(norm, one.ms, one.expected_ms));
    return one;
}

static void add_windows_without_span(struct pass *pass, size_t until, bool counts)
{
    struct wt_breakdown *breakdown = pass->breakdown;
    const struct wt_window_stats *stats = &pass->run->windows;
    while (pass->index < until) {
        struct judged one = judge_window(pass, NULL);
        if (isnan(one.ms) || one.number < stats->list_from || one.number >= stats->list_until)
            continue;
        if (pass->visit) {
            show(pass, &one, (struct wt_account){.ms[WT_CAUSE_UNEXPLAINED] = one.ms});
            continue;
        }
        breakdown->without_span++;
        count_late(pass, &one, NULL);
        if (one.group == WT_SPANS_LATE)
            list(pass, &one, &(struct wt_account){.ms[WT_CAUSE_UNEXPLAINED] = one.ms});
        struct wt_total *total = &breakdown->groups[one.group].total;
        total->count += counts;
        total->ms += counts * one.ms;
        total->account.ms[WT_CAUSE_UNEXPLAINED] += counts * one.ms;
    }
}

static void visit_window(const struct wt_ctx_record *record, void *visitor)
{
    struct pass *pass = visitor;
    const struct wt_ctx_span *span = &record->span;
    if (span->kind == WT_SPAN_PROMPT)
        add_span(pass, &(struct judged){span, 0, 0, NAN, WT_SPANS_PROMPT}, false);
    if (span->kind != WT_SPAN_WINDOW || !(span->flags & WT_SPAN_IN_TRACE) ||
        span->number < pass->index || span->number >= wt_count(pass->run->windows.group_of))
        return;
    add_windows_without_span(pass, span->number, true);
    struct judged one = judge_window(pass, span);
    if (!isnan(one.ms))
        add_span(pass, &one, false);
}

static void break_down_windows(struct pass *pass)
{
    const struct wt_run *run = pass->run;
    for (int i = 0; i < WT_N_GROUPS; i++)
        WT_EACH (const struct wt_ranked_record, window, run->windows.groups[i].longest.items)
            *WT_GET(&pass->records, const union wt_record *, window->rank.order) = &window->record;
    wt_run_replay(run, WT_CTX_BIT(SPAN), visit_window, pass);
    /* A capture that still runs has records whose spans are yet to come. */
    add_windows_without_span(pass, wt_count(run->windows.group_of),
                             !pass->index || run->evidence.counts.end);
    if (wt_range_is_all(run->evidence.range))
        pass->breakdown->prompt_count =
            fmax(pass->breakdown->prompt_count, (double)run->windows.prompted_requests);
}

/* ---- Frames: the context has a span for each, and the rows stand in where it has none. ---- */

static void add_frame(struct pass *pass, const struct wt_ctx_span *span)
{
    const struct wt_norm *norm = &pass->breakdown->norm;
    uint64_t slow_us = pass->run->evidence.capture.slow_us;
    double ms = fmax(wt_to_ms(wt_span_ns(span)) - wt_to_ms(span->usage.held_ns[WT_CAUSE_IDLE]), 0);
    bool is_slow =
        !span->usage.held_ns[WT_CAUSE_IDLE] &&
        wt_frame_us(span->start_ns, span->end_ns) >= (slow_us ? slow_us : WT_SLOW_FRAME_US);
    size_t position = pass->position - MIN(pass->position, norm->loading);
    struct judged one = {span, span->number, ms, wt_expected_ms(norm, norm->typical_ms, position),
                         WT_SPANS_LOADING};
    if (pass->position++ >= norm->loading)
        one.group =
            group_of(norm, position,
                     isnan(one.expected_ms) ? is_slow : wt_is_late(norm, ms, one.expected_ms));
    add_span(pass, &one, is_slow);
}

static void visit_frame(const struct wt_ctx_record *record, void *visitor)
{
    struct pass *pass = visitor;
    if (record->kind == WT_CTX_ZONES)
        pass->zones = record->zones;
    if (record->kind != WT_CTX_SPAN || record->span.kind != WT_SPAN_FRAME)
        return;
    add_frame(pass, &record->span);
    if (record->span.flags & WT_SPAN_IN_TRACE)
        *WT_GET(&pass->with_span, bool, record->span.number) = true;
}

static void break_down_frames(struct pass *pass)
{
    wt_run_replay(pass->run, WT_CTX_BIT(SPAN) | WT_CTX_BIT(ZONES), visit_frame, pass);
    struct wt_ctx_span span = {0};
    WT_EACH (const struct wt_frame_time, frame, pass->run->frames.times)
        if (!wt_map_find(&pass->with_span, frame->number))
            add_frame(pass, wt_span_of_rows(&span, frame));
}

static const struct wt_digest *digest_of(const struct wt_run *run, const struct wt_slow_span *slow)
{
    WT_EACH (const struct wt_digest, digest, run->frames.worst.items)
        if (digest->row.number == slow->rank.order && fabs(digest->rank.size - slow->rank.size) < 1)
            return digest;
    return NULL;
}

void wt_break_down(struct wt_breakdown *breakdown, const struct wt_run *run)
{
    struct pass pass = {.breakdown = breakdown, .run = run};
    *breakdown = (struct wt_breakdown){.norm = wt_find_norm(run)};
    (wt_run_is_frames(run) ? break_down_frames : break_down_windows)(&pass);
    wt_map_free(&pass.records);
    wt_map_free(&pass.with_span);
    breakdown->all = wt_total_of(breakdown, WT_JUDGED_SPANS | WT_SPANS(LOADING));
    wt_top_settle(&breakdown->slow, WT_LISTED);
    WT_EACH (struct wt_slow_span, slow, breakdown->slow.items)
        slow->digest = digest_of(run, slow);
}

void wt_visit_spans(const struct wt_breakdown *breakdown, const struct wt_run *run,
                    wt_span_visitor *visit, void *visitor)
{
    struct wt_breakdown unused = {.norm = breakdown->norm};
    struct pass pass = {.breakdown = &unused, .run = run, .visit = visit, .visitor = visitor};
    (wt_run_is_frames(run) ? break_down_frames : break_down_windows)(&pass);
    wt_map_free(&pass.records);
    wt_map_free(&pass.with_span);
}

void wt_breakdown_free(struct wt_breakdown *breakdown)
{
    for (int group = 0; group < WT_N_SPAN_GROUPS; group++)
        wt_profile_free(&breakdown->groups[group]);
    wt_array_free(&breakdown->bursts);
    wt_array_free(&breakdown->slow.items);
    wt_array_free(&breakdown->series.buckets);
}

struct wt_total wt_total_of(const struct wt_breakdown *breakdown, uint32_t groups)
{
    struct wt_total total = {0};
    for (int group = 0; group < WT_N_SPAN_GROUPS; group++)
        if (groups >> group & 1)
            wt_total_add(&total, &breakdown->groups[group].total);
    return total;
}

struct wt_profile wt_profile_of(const struct wt_breakdown *breakdown, uint32_t groups)
{
    struct wt_profile profile = {0};
    for (int group = 0; group < WT_N_SPAN_GROUPS; group++)
        if (groups >> group & 1)
            wt_profile_add(&profile, &breakdown->groups[group]);
    return profile;
}
