#include "loader/metrics/metrics.h"

#include "analysis/account.h"

#define RESTART_NS (3 * WT_SECOND)

/* NULL if there is no room. */
static struct wt_target_series *series_of(struct wt_metrics *metrics,
                                          const struct wt_ctx_capture *target, uint64_t now_ns)
{
    struct wt_figures *figures = &metrics->figures;
    struct wt_target_series *series = figures->series, *end = series + figures->count;
    while (series < end &&
           (strcmp(series->target, target->comm) != 0 || strcmp(series->unit, target->unit) != 0))
        series++;
    if (series == figures->series + WT_MAX_SERIES)
        return NULL;
    if (series == end) {
        *series = (struct wt_target_series){0};
        memcpy(series->target, target->comm, sizeof series->target);
        memcpy(series->unit, target->unit, sizeof series->unit);
        metrics->seen_ns[figures->count++] = now_ns;
    }
    series->kinds |= 1U << target->trace_kind;
    return series;
}

static void observe(struct wt_histogram *histogram, uint64_t ns, double times)
{
    static const double bounds[] = {WT_BOUNDS};
    double seconds = (double)ns / 1e9;
    size_t bucket = 0;
    while (bucket < WT_N_BOUNDS && seconds > bounds[bucket])
        bucket++;
    histogram->counts[bucket] += times;
    histogram->sum += seconds * times;
}

static void add_span(struct wt_target_series *series, const struct wt_entry *entry)
{
    const struct wt_ctx_span *span = entry->body;
    struct wt_account account = wt_account_span(span, wt_to_ms(entry->median_ns));
    for (size_t cause = 0; cause < WT_N_CAUSES; cause++)
        series->cause_seconds[cause] += account.ms[cause] / 1e3;
    if (entry->kind != WT_ENTRY_FRAME)
        return;
    series->frames++;
    observe(&series->frame,
            wt_span_ns(span) - MIN(span->usage.held_ns[WT_CAUSE_IDLE], wt_span_ns(span)), 1);
}

/* Tokens that come together have no gap between them. */
static void add_tokens(struct wt_target_series *series, const struct wt_tokens *tokens)
{
    series->tokens += tokens->count;
    if (tokens->wait_ns)
        observe(tokens->is_first ? &series->first_token : &series->inter_token, tokens->wait_ns, 1);
    observe(&series->inter_token, 0, tokens->count - 1);
}

void wt_metrics_put(struct wt_metrics *metrics, const struct wt_entry *entry)
{
    bool is_counted = entry->kind == WT_CTX_HANG ||
                      (entry->kind >= WT_ENTRY_WINDOW && entry->kind <= WT_ENTRY_LOOP) ||
                      entry->kind == WT_ENTRY_TOKENS;
    /* What is lost for want of a slot counts with the first loop, as in the files. */
    const struct wt_loop_facts *loop =
        &metrics->facts->of_loop[entry->loop < WT_MAX_LOOPS ? entry->loop : 0];
    const struct wt_loop_facts *process = &metrics->facts->of_process[loop->process];
    struct wt_target_series *series = is_counted && process->is_current
                                          ? series_of(metrics, &process->capture, entry->time_ns)
                                          : NULL;
    if (!series)
        return;
    series->kinds |= 1U << loop->capture.trace_kind;
    if (entry->kind == WT_CTX_HANG)
        series->hangs += ((const struct wt_ctx_hang *)entry->body)->state != WT_CAUSE_IDLE;
    else if (entry->kind == WT_ENTRY_LOSS)
        series->lost += (double)((const struct wt_loss *)entry->body)->records;
    else if (entry->kind == WT_ENTRY_TOKENS)
        add_tokens(series, entry->body);
    else if (entry->kind != WT_ENTRY_LOOP && !entry->is_prompt)
        add_span(series, entry);
}

void wt_metrics_tick(struct wt_metrics *metrics, uint64_t now_ns)
{
    struct wt_figures *figures = &metrics->figures;
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++) {
        const struct wt_loop_facts *process = &metrics->facts->of_process[i];
        const struct wt_target_series *series =
            process->is_current ? series_of(metrics, &process->capture, now_ns) : NULL;
        if (series)
            metrics->seen_ns[series - figures->series] = now_ns;
    }
    for (size_t i = figures->count; i--;)
        if (metrics->seen_ns[i] + RESTART_NS < now_ns) {
            figures->series[i] = figures->series[--figures->count];
            metrics->seen_ns[i] = metrics->seen_ns[figures->count];
        }
    wt_exporter_publish(metrics->exporter, figures);
}
