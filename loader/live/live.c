#include "loader/live/live.h"

#include <math.h>
#include <stdio.h>

#include "analysis/base/quantile.h"
#include "analysis/windows/record.h"

#define OUTLIER_LINES 5 /* a second; the rest are counted */
#define KEPT_SPANS 2048 /* percentiles are over the second's last so many */
#define LEAST_SECOND_NS (900 * WT_MS)

struct wt_live_loop {
    bool is_closed;
    struct wt_second second;
    double lengths_ms[KEPT_SPANS];
};

static struct wt_line_origin origin_of(const struct wt_live *live, size_t loop, uint64_t now_ns)
{
    return (struct wt_line_origin){loop < WT_MAX_LOOPS ? &live->facts->of_loop[loop].capture : NULL,
                                   now_ns, (double)(int64_t)(now_ns - live->start_ns) / 1e9, loop,
                                   wt_watches_many(live->options) ? WT_ONE_OF_MANY
                                   : live->loops[1]               ? WT_ONE_OF_A_TREE
                                                                  : WT_ONLY_LOOP};
}

static const char *longest_phase(const union wt_record *record)
{
    const double *ms = wt_record_phases(record);
    int longest = 0;
    for (int phase = 1; phase < WT_N_PHASES; phase++)
        longest = ms[phase] > ms[longest] ? phase : longest;
    return ms[longest] > 0 ? wt_phase_names[longest] : "no phase";
}

static void tell_outlier(const struct wt_live *live, const struct wt_entry *entry,
                         const struct wt_account *account)
{
    const struct wt_ctx_span *span = entry->body;
    const union wt_record *record = entry->kind == WT_ENTRY_WINDOW ? entry->trace : NULL;
    struct wt_definitions definitions = {0};
    struct wt_profile profile = {0};
    wt_define_for(&definitions, live->facts->dictionary, WT_CTX_SPAN, span);
    wt_profile_add_span(&profile, span, account);
    struct wt_culprit_table table = wt_tabulate(profile, &definitions);
    GArray *blames = wt_find_blame(&table, &(struct wt_culprit_table){0}, 0);
    const struct wt_blame *blame = WT_FIRST(blames, struct wt_blame);
    struct wt_line_origin origin = origin_of(live, entry->loop, span->end_ns);
    wt_lines_for(live->options)
        ->outlier(&origin, &(struct wt_outlier){span, record ? &record->is : NULL,
                                                record ? longest_phase(record) : NULL,
                                                span->flags & WT_SPAN_HAS_USAGE ? account : NULL,
                                                blame && blame->culprit ? blame : NULL});
    wt_array_free(&blames);
    wt_culprit_table_free(&table);
    wt_definitions_free(&definitions);
}

static void add_span(const struct wt_live *live, struct wt_live_loop *loop,
                     const struct wt_entry *entry)
{
    const struct wt_ctx_span *span = entry->body;
    struct wt_second *second = &loop->second;
    if (entry->is_prompt) {
        second->prompt_ms += wt_to_ms(wt_span_ns(span));
        return;
    }
    struct wt_account account = wt_account_span(span, wt_to_ms(entry->median_ns));
    wt_account_add(&second->account, &account);
    loop->lengths_ms[second->spans++ % KEPT_SPANS] = wt_to_ms(wt_span_ns(span));
    second->has_causes |= span->flags & WT_SPAN_HAS_USAGE;
    if (entry->is_outlier && ++second->outliers <= OUTLIER_LINES)
        tell_outlier(live, entry, &account);
    else
        second->untold_outliers += entry->is_outlier;
}

void wt_live_put(struct wt_live *live, const struct wt_entry *entry)
{
    if (entry->loop >= WT_MAX_LOOPS)
        return;
    if (entry->kind == WT_ENTRY_LOOP && !live->loops[entry->loop])
        live->loops[entry->loop] = g_new0(struct wt_live_loop, 1);
    struct wt_live_loop *loop = live->loops[entry->loop];
    const struct wt_lines *lines = wt_lines_for(live->options);
    if (!loop)
        return;
    loop->is_closed =
        entry->kind == WT_ENTRY_CLOSED || (loop->is_closed && entry->kind < WT_ENTRY_WINDOW);
    if (entry->kind == WT_ENTRY_LOSS) {
        loop->second.lost += ((const struct wt_loss *)entry->body)->records;
    } else if (entry->kind == WT_ENTRY_TOKENS) {
        loop->second.tokens += ((const struct wt_tokens *)entry->body)->count;
    } else if (entry->kind == WT_ENTRY_WINDOW || entry->kind == WT_ENTRY_FRAME) {
        add_span(live, loop, entry);
    } else if (entry->kind == WT_CTX_HANG && lines->hang &&
               ((const struct wt_ctx_hang *)entry->body)->state != WT_CAUSE_IDLE) {
        struct wt_line_origin origin = origin_of(live, entry->loop, entry->time_ns);
        lines->hang(&origin, entry->body);
    }
}

static void tell_second(const struct wt_live *live, size_t index, struct wt_live_loop *loop,
                        uint64_t now_ns)
{
    struct wt_second second = loop ? loop->second : (struct wt_second){0};
    struct wt_line_origin origin = origin_of(live, index, now_ns);
    size_t kept = MIN(second.spans, KEPT_SPANS);
    second.seconds = (double)(now_ns - live->second_began_ns) / 1e9;
    second.p50_ms = kept ? wt_quantile(loop->lengths_ms, kept, 0.5) : NAN;
    second.p99_ms = kept ? wt_quantile(loop->lengths_ms, kept, 0.99) : NAN;
    wt_lines_for(live->options)->second(&origin, &second);
}

static void end_second(struct wt_live *live, uint64_t now_ns, bool is_last)
{
    bool any = false;
    for (size_t i = 0; i < WT_MAX_LOOPS; i++) {
        struct wt_live_loop *loop = live->loops[i];
        if (!loop || ((loop->is_closed || is_last) && !loop->second.spans && !loop->second.tokens))
            continue;
        tell_second(live, i, loop, now_ns);
        loop->second = (struct wt_second){0};
        any = true;
    }
    if (!any && !is_last)
        tell_second(live, WT_NO_LOOP, NULL, now_ns);
    live->second_began_ns = now_ns;
}

int wt_live_tick(struct wt_live *live, uint64_t now_ns, bool is_last)
{
    if (is_last || now_ns - live->second_began_ns >= LEAST_SECOND_NS)
        end_second(live, now_ns, is_last);
    return fflush(stdout);
}

void wt_live_free(struct wt_live *live)
{
    for (size_t i = 0; i < WT_MAX_LOOPS; i++)
        g_clear_pointer(&live->loops[i], g_free);
}
