#include "reader/why/division.h"

#include <math.h>
#include <string.h>

#include "format/rows.h"
#include "reader/base/quantile.h"

#define FEW_WINDOWS 8 /* too few of one size to trust their median */

/* 1.8 times is under the double of one dropped frame. A long window is late at less. */
int wt_is_outlier(double ms, double typical_ms)
{
    double late = ms - typical_ms;
    return (late >= 5 && ms >= 1.8 * typical_ms) || (late >= 100 && ms >= 1.25 * typical_ms);
}

int wt_is_fault(enum wt_cause cause)
{
    return cause != WT_CAUSE_ON_CPU && cause != WT_CAUSE_PACING && cause != WT_CAUSE_GPU_WAIT &&
           cause != WT_CAUSE_UNEXPLAINED;
}

double wt_fault_ms(const struct wt_account *account)
{
    double ms = 0;
    for (enum wt_cause cause = 0; cause < WT_N_CAUSES; cause++)
        ms += wt_is_fault(cause) ? account->ms[cause] : 0;
    return ms;
}

struct wt_account wt_excess(const struct wt_division *division, const struct wt_account *account,
                            double count)
{
    struct wt_account excess;
    double scale = division->usual.count > 0 ? count / division->usual.count : 0;
    for (int cause = 0; cause < WT_N_CAUSES; cause++)
        excess.ms[cause] = fmax(account->ms[cause] - scale * division->usual.account.ms[cause], 0);
    return excess;
}

enum wt_cause wt_largest_cause(const struct wt_account *account, int faults_only)
{
    enum wt_cause largest = faults_only ? WT_CAUSE_RUN_QUEUE : WT_CAUSE_UNEXPLAINED;
    for (enum wt_cause cause = 0; cause < WT_N_CAUSES; cause++)
        if ((!faults_only || wt_is_fault(cause)) && account->ms[cause] > account->ms[largest])
            largest = cause;
    return largest;
}

json_object *wt_causes(const struct wt_account *account)
{
    json_object *causes = wt_array();
    double wall = wt_account_ms(account);
    for (enum wt_cause cause = 0; cause < WT_N_CAUSES; cause++) {
        if (account->ms[cause] < 5e-7) /* under the stamps' nanosecond */
            continue;
        json_object *row = wt_append_object(causes);
        wt_put_text(row, "cause", wt_cause_name(cause));
        wt_put_number(row, "ms", account->ms[cause]);
        wt_put_number(row, "share", account->ms[cause] / wall);
    }
    wt_keep_largest(causes, "ms", WT_N_CAUSES);
    return causes;
}

static void add(struct wt_total *total, const struct wt_slow *one)
{
    total->count++;
    total->ms += wt_span_ms(&one->span);
    wt_account_add(&total->account, &one->account);
    total->major_faults += (double)one->span.usage.major_faults;
    total->minor_faults += (double)one->span.usage.minor_faults;
    total->disk_bytes += (double)one->span.usage.disk_bytes;
}

static struct wt_slow account_for(struct wt_division *division, const struct wt_ctx_span *span)
{
    division->has_kernel |= (span->flags & WT_SPAN_HAS_USAGE) != 0;
    return (struct wt_slow){.rank = {wt_span_ms(span), span->number},
                            .typical_ms = division->typical_ms,
                            .span = *span,
                            .account = wt_account_span(span, fmax(division->typical_ms, 0))};
}

static void add_decoded(struct wt_division *division, const struct wt_slow *one)
{
    add(&division->all, one);
    add(&division->decode, one);
    add(one->is_outlier ? &division->outliers : &division->usual, one);
    wt_series_add(&division->series, one->span.number, one->rank.size, one->account.ms,
                  WT_N_CAUSES);
}

static void count_outlier(struct wt_division *division, double ms, double typical_ms)
{
    double late = ms - fmax(typical_ms, 0);
    division->outlier_count++;
    division->stall_count += late >= WT_STALL_MS;
    division->late_ms += late;
}

/* ---- Windows: the records say which are slow, and the spans say why. ---- */

static void find_typical(struct wt_division *division, struct wt_window_stats *stats,
                         double *typical_ms)
{
    struct wt_vec all = {0};
    for (int i = 0; i < WT_PROMPT_GROUP; i++)
        WT_EACH (const double, ms, &stats->groups[i].totals)
            WT_ADD(&all, double) = *ms;
    division->typical_ms = wt_median(&all);
    wt_vec_free(&all);
    double mean_T = fmax((double)stats->decode.T / (double)stats->decode.windows, 1);
    for (int i = 0; i < WT_PROMPT_GROUP; i++) {
        struct wt_group *group = &stats->groups[i];
        double scaled = division->typical_ms * fmax(group->most_T / mean_T, 1);
        typical_ms[i] = wt_median(&group->totals);
        if (group->totals.count < FEW_WINDOWS)
            typical_ms[i] = fmin(typical_ms[i], scaled);
    }
    typical_ms[WT_PROMPT_GROUP] = typical_ms[WT_N_GROUPS] = NAN;
}

/* Every long prompt is a candidate: only its span can tell whether it was held up. */
static void find_candidates(struct wt_division *division, struct wt_group *group, double typical_ms,
                            struct wt_map *candidates)
{
    WT_EACH (const double, ms, &group->totals)
        if (wt_is_outlier(*ms, typical_ms))
            count_outlier(division, *ms, typical_ms);
    wt_top_settle(&group->longest, WT_LISTED, sizeof(struct wt_ranked_record));
    WT_EACH (const struct wt_ranked_record, window, &group->longest.items) {
        int is_outlier = wt_is_outlier(window->rank.size, typical_ms);
        if (is_outlier || wt_record_is_prompt(&window->record))
            *WT_GET(candidates, struct wt_slow, window->rank.order) =
                (struct wt_slow){.rank = window->rank,
                                 .typical_ms = typical_ms,
                                 .is_outlier = is_outlier,
                                 .account.ms[WT_CAUSE_UNEXPLAINED] = window->rank.size,
                                 .record = &window->record};
    }
}

static void add_window(struct wt_division *division, struct wt_slow *one, int group,
                       struct wt_map *candidates)
{
    if (group == WT_PROMPT_GROUP) {
        add(&division->all, one);
        add(&division->prompts, one);
    } else {
        add_decoded(division, one);
    }
    struct wt_slow *candidate = WT_FIND(candidates, struct wt_slow, one->span.number);
    if (candidate) {
        candidate->span = one->span;
        candidate->account = one->account;
    }
}

/* A capture that still runs has records whose spans are yet to come. Those are not counted. */
static void add_windows_without_span(struct wt_division *division, const struct wt_study *study)
{
    const struct wt_window_sums *records = &study->windows.all;
    division->without_span = fmax((double)records->windows - division->all.count, 0);
    if (division->without_span == 0 ||
        (division->all.count > 0 && !study->trace->context.counts.end))
        return;
    double ms = fmax(wt_sums_ms(records) - division->all.ms, 0);
    division->all.count += division->without_span;
    division->all.ms += ms;
    division->all.account.ms[WT_CAUSE_UNEXPLAINED] += ms;
}

static void divide_windows(struct wt_division *division, struct wt_study *study,
                           struct wt_cursor *at)
{
    struct wt_window_stats *stats = &study->windows;
    struct wt_map candidates = {0};
    double typical_ms[WT_N_GROUPS + 1];
    find_typical(division, stats, typical_ms);
    for (int i = 0; i < WT_N_GROUPS; i++)
        find_candidates(division, &stats->groups[i], typical_ms[i], &candidates);
    while (wt_cursor_next(at, WT_CTX_BIT(SPAN))) {
        struct wt_slow one = account_for(division, &at->span);
        if (at->span.kind == WT_SPAN_PROMPT) {
            add(&division->prompts, &one);
            division->prompt_spans++;
        }
        if (at->span.kind != WT_SPAN_WINDOW || !(at->span.flags & WT_SPAN_IN_TRACE) ||
            at->span.number >= stats->group_of.count)
            continue;
        int group = WT_AT(&stats->group_of, uint8_t, at->span.number);
        one.is_outlier = wt_is_outlier(one.rank.size, typical_ms[group]);
        if (group != WT_N_GROUPS)
            add_window(division, &one, group, &candidates);
    }
    add_windows_without_span(division, study);
    division->slow_count = division->outlier_count;
    WT_EACH (const struct wt_slow, candidate, &candidates.items) {
        double held = wt_fault_ms(&candidate->account);
        int is_held_prompt =
            !candidate->is_outlier && held >= WT_STALL_MS && held >= candidate->rank.size / 2;
        division->slow_count += is_held_prompt;
        if (candidate->is_outlier || is_held_prompt)
            WT_OFFER(&division->slow, WT_LISTED, candidate);
    }
    wt_map_free(&candidates);
}

/* ---- Frames: .ctx has a span for each, and the rows stand in where it has none. ---- */

static void add_frame(struct wt_division *division, const struct wt_ctx_span *span,
                      uint64_t slow_us)
{
    struct wt_slow one = account_for(division, span);
    int over_threshold = wt_frame_us(span->start_ns, span->end_ns) >= slow_us;
    one.is_outlier =
        isnan(one.typical_ms) ? over_threshold : wt_is_outlier(one.rank.size, one.typical_ms);
    add_decoded(division, &one);
    if (one.is_outlier)
        count_outlier(division, one.rank.size, one.typical_ms);
    if (one.is_outlier || over_threshold) {
        division->slow_count++;
        WT_OFFER(&division->slow, WT_LISTED, &one);
    }
}

static void divide_frames(struct wt_division *division, struct wt_study *study,
                          struct wt_cursor *at)
{
    struct wt_context *context = &study->trace->context;
    uint64_t slow_us = context->capture.slow_us ? context->capture.slow_us : WT_SLOW_FRAME_US;
    struct wt_map spanned = {0};
    division->typical_ms = wt_median(&context->frame_ms);
    while (wt_cursor_next(at, WT_CTX_BIT(SPAN))) {
        if (at->span.kind != WT_SPAN_FRAME)
            continue;
        add_frame(division, &at->span, slow_us);
        if (at->span.flags & WT_SPAN_IN_TRACE)
            *WT_GET(&spanned, char, at->span.number) = 1;
    }
    WT_EACH (const struct wt_frame_time, frame, &study->frames.times) {
        struct wt_ctx_span span = {
            .kind = WT_SPAN_FRAME, .number = frame->number, .end_ns = frame->duration_us * 1000};
        memcpy(span.declared_us, frame->declared_us, sizeof span.declared_us);
        if (!WT_FIND(&spanned, char, frame->number))
            add_frame(division, &span, slow_us);
    }
    wt_map_free(&spanned);
}

static const struct wt_digest *digest_of(const struct wt_study *study, const struct wt_slow *slow)
{
    WT_EACH (const struct wt_digest, digest, &study->frames.worst.items)
        if (digest->row.number == slow->rank.order && fabs(digest->rank.size - slow->rank.size) < 1)
            return digest;
    return NULL;
}

void wt_divide(struct wt_division *division, struct wt_study *study)
{
    struct wt_cursor at;
    *division = (struct wt_division){0};
    wt_context_reread(&study->trace->context, &at);
    (wt_study_is_frames(study) ? divide_frames : divide_windows)(division, study, &at);
    wt_cursor_close(&at);
    wt_top_settle(&division->slow, WT_LISTED, sizeof(struct wt_slow));
    WT_EACH (struct wt_slow, slow, &division->slow.items)
        slow->digest = digest_of(study, slow);
}

void wt_division_free(struct wt_division *division)
{
    wt_vec_free(&division->slow.items);
    wt_vec_free(&division->series.buckets);
}
