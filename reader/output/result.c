#include "reader/output/result.h"

#include <math.h>

#include "reader/output/figures.h"

static const char *end_name(uint32_t end)
{
    static const char *const names[] = {
        [WT_END_NOT_YET] = "not_yet",         [WT_END_SIGNAL] = "signal",
        [WT_END_DURATION] = "duration",       [WT_END_TARGET_EXIT] = "target_exit",
        [WT_END_WRITE_ERROR] = "write_error", [WT_END_EXCERPT] = "excerpt",
    };
    return end < G_N_ELEMENTS(names) ? names[end] : NULL;
}

static void put_capture(json_object *facts, const struct wt_evidence *evidence)
{
    const struct wt_ctx_capture *capture = &evidence->capture;
    wt_put_text(facts, "source", capture->source);
    wt_put_text(facts, "comm", capture->comm);
    wt_put_text(facts, "unit", *capture->unit ? capture->unit : NULL);
    wt_put_text(facts, "exe", capture->exe);
    wt_put_text(facts, "kernel_release", capture->kernel_release);
    wt_put_text(facts, "tracer_version", capture->tracer_version);
    wt_put_count(facts, "pid", capture->pid);
    wt_put_count(facts, "start_unix_s", capture->start_unix_ns / WT_SECOND);
    wt_put_count(facts, "ring_kib", capture->ring_kib);
    wt_put_count(facts, "slow_us", capture->slow_us);
    wt_put_count(facts, "fired", evidence->counts.fired);
    wt_put_count(facts, "context_lost", evidence->counts.context_lost);
    wt_put_text(facts, "end", end_name(evidence->counts.end));
}

json_object *wt_new_result(const struct wt_trace *trace)
{
    const struct wt_evidence *evidence = &trace->run.evidence;
    json_object *result = json_object_new_object();
    wt_put_text(result, "file", trace->source.name);
    wt_put_text(result, "kind", wt_run_is_frames(&trace->run) ? "frames" : "windows");
    wt_put_number(result, "lost", evidence->present ? (double)evidence->counts.lost : NAN);
    json_object *gaps = wt_put_array(result, "gaps");
    WT_EACH_VALUE (const struct wt_ctx_gap, gap, &evidence->gaps) {
        json_object *item = wt_append_object(gaps);
        wt_put_number(item, "pid", gap->pid ? (double)gap->pid : NAN);
        wt_put_number(item, "start_unix_s", wt_unix_seconds(evidence, gap->start_ns));
        wt_put_number(item, "end_unix_s", wt_unix_seconds(evidence, gap->end_ns));
    }
    if (evidence->present)
        put_capture(wt_put_object(result, "capture"), evidence);
    else
        wt_put(result, "capture", NULL);
    wt_put_texts(result, "notes", g_ptr_array_ref(trace->notes));
    return result;
}

void wt_put_causes(json_object *object, const struct wt_account *account)
{
    json_object *rows = wt_put_array(object, "causes");
    uint32_t order[WT_MAX_CAUSES], count = wt_rank_causes(account, order);
    for (uint32_t i = 0; i < count; i++) {
        json_object *row = wt_append_object(rows);
        wt_put_text(row, "cause", wt_cause(order[i])->name);
        wt_put_number(row, "ms", account->ms[order[i]]);
        wt_put_number(row, "share", account->ms[order[i]] / wt_account_ms(account));
    }
}

void wt_put_percentiles(json_object *object, struct wt_percentiles percentiles)
{
    wt_put_number(object, "p50", percentiles.p50);
    wt_put_number(object, "p90", percentiles.p90);
    wt_put_number(object, "p99", percentiles.p99);
    wt_put_number(object, "max", percentiles.max);
    wt_put_number(object, "worst_1_percent", percentiles.worst_mean);
}

void wt_print_causes(FILE *out, const struct wt_account *account)
{
    uint32_t order[WT_MAX_CAUSES], count = wt_rank_causes(account, order);
    for (uint32_t i = 0;
         i < count && (!i || account->ms[order[i]] >= 0.02 * wt_account_ms(account)); i++)
        fprintf(out, "%s%s %s ms", i ? ", " : "", wt_cause(order[i])->name,
                WT_FIGURE(account->ms[order[i]]));
    fputc('\n', out);
}
