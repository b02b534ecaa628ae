#include "loader/sinks/live.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/base/quantile.h"
#include "analysis/why/culprits.h"
#include "analysis/windows/record.h"

#define OUTLIER_LINES 5 /* a second; the rest are counted */
#define KEPT_SPANS 2048 /* percentiles are over the second's last so many */
#define LEAST_SECOND_NS (900 * WT_MS)

struct second {
    uint64_t spans, tokens, outliers, lost;
    double prompt_ms;
    struct wt_account account;
    bool has_causes;
};

struct wt_live_loop {
    bool of_frames, is_closed;
    struct second second;
    double lengths_ms[KEPT_SPANS];
};

static void print_label(const struct wt_live *live, size_t loop, uint64_t now_ns)
{
    printf("%7.1f s", (double)(int64_t)(now_ns - live->start_ns) / 1e9);
    if (live->loops[1])
        printf("  #%zu", loop + 1);
}

static void print_causes(const struct wt_account *account)
{
    uint32_t order[WT_MAX_CAUSES], count = wt_rank_causes(account, order);
    double wall = wt_account_ms(account);
    for (uint32_t i = 0; i < MIN(count, 2) && (!i || account->ms[order[i]] >= 0.05 * wall); i++)
        printf("%s%s %.0f%%", i ? ", " : "  ", wt_cause(order[i])->name,
               100 * account->ms[order[i]] / wall);
}

static const char *longest_phase(const union wt_record *record)
{
    const double *ms = wt_record_phases(record);
    int longest = 0;
    for (int phase = 1; phase < WT_N_PHASES; phase++)
        longest = ms[phase] > ms[longest] ? phase : longest;
    return ms[longest] > 0 ? wt_phase_names[longest] : "no phase";
}

static void print_culprit(const struct wt_live *live, const struct wt_ctx_span *span,
                          const struct wt_account *account)
{
    struct wt_definitions definitions = {0};
    struct wt_profile profile = {0};
    wt_define_for(&definitions, live->dictionary, WT_CTX_SPAN, span);
    wt_profile_add_span(&profile, span, account);
    struct wt_culprit_table table = wt_tabulate(profile, &definitions);
    GArray *blames = wt_find_blame(&table, &(struct wt_culprit_table){0}, 0);
    const struct wt_blame *blame = WT_FIRST(blames, struct wt_blame);
    const struct wt_culprit *culprit = blame ? blame->culprit : NULL;
    if (culprit && culprit->by)
        printf("  because of %s (pid %u)", culprit->by->process, culprit->by->pid);
    else if (culprit && culprit->n_hops)
        printf("  waiting for %s",
               culprit->task->is_own ? culprit->task->thread : culprit->task->process);
    if (culprit && !culprit->by && blame->function.at)
        printf("  at %s (%s)", blame->function.at->function, blame->function.at->module);
    wt_array_free(&blames);
    wt_culprit_table_free(&table);
    wt_definitions_free(&definitions);
}

static void print_outlier(const struct wt_live *live, const struct wt_entry *entry,
                          const struct wt_account *account)
{
    const struct wt_ctx_span *span = entry->body;
    const union wt_record *record = entry->trace;
    print_label(live, entry->loop, span->end_ns);
    if (entry->kind == WT_ENTRY_WINDOW)
        printf("  slow window %d of request %d: %.1f ms, in %s", record->is.win, record->is.req,
               wt_to_ms(wt_span_ns(span)), longest_phase(record));
    else
        printf("  slow frame %" PRIu64 ": %.1f ms", span->number, wt_to_ms(wt_span_ns(span)));
    if (span->flags & WT_SPAN_HAS_USAGE) {
        print_causes(account);
        print_culprit(live, span, account);
    }
    putchar('\n');
}

static void add_span(const struct wt_live *live, struct wt_live_loop *loop,
                     const struct wt_entry *entry)
{
    const struct wt_ctx_span *span = entry->body;
    const union wt_record *record = entry->kind == WT_ENTRY_WINDOW ? entry->trace : NULL;
    struct second *second = &loop->second;
    if (record && record->is.accepted >= 0)
        second->tokens += (uint64_t)record->is.accepted + 1;
    if (record && wt_record_is_prompt(record)) {
        second->prompt_ms += wt_to_ms(wt_span_ns(span));
        return;
    }
    struct wt_account account = wt_account_span(span, wt_to_ms(entry->median_ns));
    wt_account_add(&second->account, &account);
    loop->lengths_ms[second->spans++ % KEPT_SPANS] = wt_to_ms(wt_span_ns(span));
    second->has_causes |= span->flags & WT_SPAN_HAS_USAGE;
    if (entry->is_outlier && ++second->outliers <= OUTLIER_LINES)
        print_outlier(live, entry, &account);
}

void wt_live_put(struct wt_live *live, const struct wt_entry *entry)
{
    if (entry->loop >= WT_MAX_LOOPS)
        return;
    if (entry->kind == WT_ENTRY_LOOP && !live->loops[entry->loop])
        live->loops[entry->loop] = g_new0(struct wt_live_loop, 1);
    struct wt_live_loop *loop = live->loops[entry->loop];
    if (!loop)
        return;
    loop->is_closed = entry->kind == WT_ENTRY_CLOSED;
    if (entry->kind == WT_ENTRY_LOOP)
        loop->of_frames = ((const struct wt_ctx_capture *)entry->body)->trace_kind == WT_TRACE_ROWS;
    else if (entry->kind == WT_ENTRY_LOSS)
        loop->second.lost += ((const struct wt_loss *)entry->body)->records;
    else if (entry->kind == WT_ENTRY_WINDOW || entry->kind == WT_ENTRY_FRAME)
        add_span(live, loop, entry);
}

static void print_second(struct wt_live_loop *loop, double seconds)
{
    const struct second *second = &loop->second;
    size_t kept = MIN(second->spans, KEPT_SPANS);
    printf("  %7.1f %s/s", (double)second->spans / seconds, loop->of_frames ? "frames" : "windows");
    if (!loop->of_frames)
        printf("  %7.1f tokens/s", (double)second->tokens / seconds);
    if (kept)
        printf("  p50 %6.2f ms  p99 %6.2f ms", wt_quantile(loop->lengths_ms, kept, 0.5),
               wt_quantile(loop->lengths_ms, kept, 0.99));
    if (second->has_causes)
        print_causes(&second->account);
    if (second->prompt_ms > 0)
        printf("  (%.0f ms of prompts)", second->prompt_ms);
    if (second->outliers > OUTLIER_LINES)
        printf("  (%" PRIu64 " more outliers)", second->outliers - OUTLIER_LINES);
    if (second->lost)
        printf("  (%" PRIu64 " lost)", second->lost);
    putchar('\n');
    loop->second = (struct second){0};
}

static void end_second(struct wt_live *live, uint64_t now_ns)
{
    bool any = false;
    for (size_t i = 0; i < WT_MAX_LOOPS; i++) {
        struct wt_live_loop *loop = live->loops[i];
        if (!loop || (loop->is_closed && !loop->second.spans))
            continue;
        print_label(live, i, now_ns);
        print_second(loop, (double)(now_ns - live->second_began_ns) / 1e9);
        any = true;
    }
    if (!any) {
        print_label(live, 0, now_ns);
        puts("  no window or frame: the target is idle, or stuck since before the attach");
    }
    live->second_began_ns = now_ns;
}

int wt_live_tick(struct wt_live *live, uint64_t now_ns)
{
    if (now_ns - live->second_began_ns >= LEAST_SECOND_NS)
        end_second(live, now_ns);
    return fflush(stdout);
}

void wt_live_free(struct wt_live *live)
{
    for (size_t i = 0; i < WT_MAX_LOOPS; i++)
        g_clear_pointer(&live->loops[i], g_free);
}
