#include "reader/windows/summary.h"

#include <inttypes.h>
#include <math.h>

#include "reader/output/figures.h"
#include "reader/output/table.h"
#include "reader/windows/fields.h"

#define SHOWN_REQUESTS 20

static double known(const struct wt_trace *trace, unsigned bit, double value)
{
    return wt_trace_knows(trace, bit) ? value : NAN;
}

static const char *format_size(char out[static WT_FIGURE_MAX], const struct wt_group *group)
{
    snprintf(out, WT_FIGURE_MAX, group->least_T < group->most_T ? "%d-%d" : "%d", group->least_T,
             group->most_T);
    return out;
}

static void put_means(json_object *summary, const struct wt_window_sums *all)
{
    double windows = (double)all->windows;
    json_object *times = wt_put_object(summary, "ms_per_window"),
                *counts = wt_put_object(summary, "per_window");
    wt_put_number(times, "total", wt_sums_ms(all) / windows);
    for (int i = 0; i <= WTRACE_OTHER; i++)
        wt_put_number(times, wt_phase_names[i], wt_sums_phase(all, i) / windows);
    for (int i = 0; i < WTRACE_N_COUNTERS; i++)
        wt_put_number(i < WT_N_SUMS ? times : counts, wt_counter_names[i], wt_mean_counter(all, i));
}

static void put_rates(json_object *summary, const struct wt_window_stats *stats)
{
    double ms = wt_sums_ms(&stats->decode), tokens = wt_sums_tokens(&stats->decode);
    json_object *decode = wt_put_object(summary, "decode"),
                *prompt = wt_put_object(summary, "prompt");
    wt_put_count(decode, "windows", stats->decode.windows);
    wt_put_number(decode, "tokens", tokens);
    wt_put_number(decode, "ms", ms);
    wt_put_number(decode, "ms_per_token", ms / tokens);
    wt_put_number(decode, "tokens_per_second", 1e3 * tokens / ms);
    wt_put_count(prompt, "windows", stats->prompt.windows);
    wt_put_number(prompt, "tokens", (double)stats->prompt.T);
    wt_put_number(prompt, "ms", wt_sums_ms(&stats->prompt));
}

static void put_tally(json_object *row, const struct wt_tally *tally)
{
    double windows = (double)tally->windows, tokens = wt_tally_tokens(tally);
    wt_put_count(row, "windows", tally->windows);
    wt_put_number(row, "tokens", tokens);
    wt_put_number(row, "ms", tally->ms);
    wt_put_number(row, "ms_per_window", tally->ms / windows);
    wt_put_number(row, "tokens_per_window", tokens / windows);
    wt_put_number(row, "acceptance", wt_tally_acceptance(tally));
    wt_put_number(row, "ms_per_token", tally->ms / tokens);
}

static void put_requests(json_object *rows, const struct wt_trace *trace)
{
    WT_EACH (const struct wt_request, request, trace->run.windows.requests.items) {
        json_object *row = wt_append_object(rows);
        wt_put_number(row, "req", request->req);
        put_tally(row, &request->tally);
        wt_put_number(row, "max_ms", request->max_ms);
        wt_put_number(row, "prompt_ms", request->prompt_ms);
        wt_put_number(row, "file_reads",
                      known(trace, WT_COUNTER_BIT(WTRACE_FILE_READS), request->file_reads));
    }
}

void wt_put_size(json_object *row, const struct wt_group *group)
{
    wt_put_number(row, "T", group->least_T);
    wt_put_number(row, "T_max", group->most_T);
    wt_put_text(row, "size", format_size((char[WT_FIGURE_MAX]){0}, group));
    put_tally(row, &group->tally);
}

void wt_put_by_size(json_object *object, const struct wt_window_stats *stats)
{
    json_object *rows = wt_put_array(object, "by_T");
    for (int i = 0; i < WT_PROMPT_GROUP; i++)
        if (stats->groups[i].tally.windows)
            wt_put_size(wt_append_object(rows), &stats->groups[i]);
}

json_object *wt_window_summary(const struct wt_trace *trace, bool with_requests)
{
    const struct wt_window_stats *stats = &trace->run.windows;
    json_object *summary = wt_new_result(trace);
    wt_put_count(summary, "windows", stats->all.windows);
    wt_put_count(summary, "requests", stats->request_count);
    wt_put_number(summary, "tokens", wt_sums_tokens(&stats->all));
    wt_put_count(summary, "left_out", trace->flawed);
    put_means(summary, &stats->all);
    wt_put_percentiles(wt_put_object(summary, "total_ms"), wt_window_percentiles(stats));
    put_rates(summary, stats);
    json_object *slowest = wt_put_array(summary, "slowest");
    WT_EACH (const struct wt_ranked_record, slow, stats->slowest.items)
        wt_put_record(wt_append_object(slowest), trace, &slow->record, slow->rank.order);
    if (with_requests)
        put_requests(wt_put_array(summary, "by_request"), trace);
    wt_put_by_size(summary, stats);
    return summary;
}

/* The seed format fixes these lines, which are over every window. */
static void print_known_lines(FILE *out, const struct wt_window_stats *stats)
{
    static const int counters[] = {WTRACE_VRAM_HITS,  WTRACE_CPU_ENTRIES, WTRACE_RAM_READS,
                                   WTRACE_FILE_READS, WTRACE_RAM_MOVED,   WTRACE_GPU_SWAPPED};
    const struct wt_window_sums *all = &stats->all;
    fprintf(out, "ms/window: total %.2f", wt_sums_ms(all) / (double)all->windows);
    for (int i = 0; i < WT_N_PHASES; i++)
        fprintf(out, ", %s %s", wt_phase_names[i],
                WT_FIXED(wt_sums_phase(all, i) / (double)all->windows, 2));
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        fprintf(out, "%s%s %s", i ? ", " : "\nper window: ", wt_counter_names[counters[i]],
                WT_FIXED(wt_mean_counter(all, counters[i]), 2));
    struct wt_percentiles ms = wt_window_percentiles(stats);
    fprintf(out, "\ntotal ms p50 %.2f p90 %.2f p99 %.2f max %.2f\n\n", ms.p50, ms.p90, ms.p99,
            ms.max);
}

static void print_slowest(FILE *out, const struct wt_trace *trace)
{
#define COUNTER_(NAME, name) known(trace, WT_COUNTER_BIT(WTRACE_##NAME), (double)window->name)
    struct wt_table table = wt_table_new(
        "req\twin\tT\tms\trun\tvram_hits\tram_reads\tfile_reads\tfile_bytes\tram_moved", 5);
    WT_EACH (const struct wt_ranked_record, slow, trace->run.windows.slowest.items) {
        const struct wt_window *window = &slow->record.is;
        wt_table_add(
            &table, "%d\t%d\t%d\t%.2f\t%s\t%s\t%s\t%s\t%s\t%s", window->req, window->win, window->T,
            window->total, WT_FIXED(known(trace, WT_PHASE_BIT(WTRACE_RUN), window->run), 2),
            WT_NUMBER(COUNTER_(VRAM_HITS, vram_hits)), WT_NUMBER(COUNTER_(RAM_READS, ram_reads)),
            WT_NUMBER(COUNTER_(FILE_READS, file_reads)), WT_BYTES(COUNTER_(FILE_BYTES, file_bytes)),
            WT_NUMBER(COUNTER_(RAM_MOVED, ram_moved)));
    }
    wt_table_print(&table, out, "Slowest windows");
}

void wt_print_by_size(FILE *out, const struct wt_window_stats *stats)
{
    struct wt_table table =
        wt_table_new("T\twindows\tms/window\tacceptance\ttokens/window\tms/token", SIZE_MAX);
    for (const struct wt_group *group = stats->groups; group < stats->groups + WT_PROMPT_GROUP;
         group++) {
        const struct wt_tally *tally = &group->tally;
        double windows = (double)tally->windows, tokens = wt_tally_tokens(tally);
        if (tally->windows)
            wt_table_add(&table, "%s\t%.0f\t%s\t%s\t%.2f\t%s",
                         format_size((char[WT_FIGURE_MAX]){0}, group), windows,
                         WT_FIGURE(tally->ms / windows),
                         wt_or_dash(WT_PERCENT(wt_tally_acceptance(tally))), tokens / windows,
                         WT_FIGURE(tally->ms / tokens));
    }
    wt_table_print(&table, out, "By window size");
}

static void print_requests(FILE *out, const struct wt_trace *trace)
{
    GArray *requests = g_array_copy(trace->run.windows.requests.items);
    bool are_many = requests->len > SHOWN_REQUESTS;
    if (are_many)
        wt_keep_largest(requests, SIZE_MAX);
    struct wt_table table =
        wt_table_new("req\twindows\ttokens\tms\tms/token\tlongest ms\tfile_reads", SHOWN_REQUESTS);
    WT_EACH (const struct wt_request, request, requests) {
        const struct wt_tally *tally = &request->tally;
        wt_table_add(
            &table, "%d\t%" PRIu64 "\t%.0f\t%.2f\t%s\t%.2f\t%s", request->req, tally->windows,
            wt_tally_tokens(tally), tally->ms, WT_FIGURE(tally->ms / wt_tally_tokens(tally)),
            request->max_ms,
            WT_NUMBER(known(trace, WT_COUNTER_BIT(WTRACE_FILE_READS), request->file_reads)));
    }
    wt_table_print(&table, out, "By request%s", are_many ? ", slowest first" : "");
    wt_array_free(&requests);
}

void wt_print_window_summary(FILE *out, const struct wt_trace *trace)
{
    const struct wt_window_stats *stats = &trace->run.windows;
    fprintf(out, "%" PRIu64 " windows, %" PRIu64 " requests\n", stats->all.windows,
            stats->request_count);
    if (!stats->all.windows)
        return;
    print_known_lines(out, stats);
    double ms = wt_sums_ms(&stats->decode), tokens = wt_sums_tokens(&stats->decode);
    if (stats->decode.windows)
        fprintf(out, "Decoding: %.0f token%s in %.2f ms, %s ms a token, %s tokens/s\n", tokens,
                WT_PLURAL(tokens), ms, WT_FIGURE(ms / tokens), WT_FIXED(1e3 * tokens / ms, 2));
    if (stats->prompt.windows)
        fprintf(out,
                "Prompts: %" PRId64 " token%s in %.2f ms and %" PRIu64
                " window%s, which the tables leave out\n",
                stats->prompt.T, WT_PLURAL(stats->prompt.T), wt_sums_ms(&stats->prompt),
                stats->prompt.windows, WT_PLURAL(stats->prompt.windows));
    print_slowest(out, trace);
    if (stats->is_batched)
        fputs("\nIts windows mix requests: `wtrace requests` has each one's own figures.\n", out);
    else
        print_requests(out, trace);
    wt_print_by_size(out, stats);
}
