#include "reader/windows/summary.h"

#include <math.h>

#include "reader/output/percentiles.h"
#include "reader/output/say.h"
#include "reader/windows/fields.h"

#define SHOWN_REQUESTS 20

static void put_means(json_object *summary, const struct wt_window_sums *all,
                      const struct wt_trace *trace)
{
    double windows = (double)all->windows;
    json_object *times = wt_put(summary, "ms_per_window", wt_object());
    json_object *counts = wt_put(summary, "per_window", wt_object());
    wt_put_number(times, "total", wt_sums_ms(all) / windows);
    for (int i = 0; i <= WTRACE_OTHER; i++)
        wt_put_number(times, wt_phase_names[i], wt_sums_phase(all, trace, i) / windows);
    for (int i = 0; i < WTRACE_N_COUNTERS; i++)
        wt_put_number(i < WT_N_SUMS ? times : counts, wt_counter_names[i],
                      wt_mean_counter(all, trace, i));
}

static void put_rates(json_object *summary, const struct wt_window_stats *stats)
{
    double ms = wt_sums_ms(&stats->decode), tokens = wt_sums_tokens(&stats->decode);
    wt_put_count(summary, "decode.windows", stats->decode.windows);
    wt_put_number(summary, "decode.tokens", tokens);
    wt_put_number(summary, "decode.ms", ms);
    wt_put_number(summary, "decode.ms_per_token", ms / tokens);
    wt_put_number(summary, "decode.tokens_per_second", 1e3 * tokens / ms);
    wt_put_count(summary, "prompt.windows", stats->prompt.windows);
    wt_put_number(summary, "prompt.tokens", (double)stats->prompt.T);
    wt_put_number(summary, "prompt.ms", wt_sums_ms(&stats->prompt));
}

static void put_tally(json_object *row, const struct wt_tally *tally)
{
    double windows = (double)tally->windows, tokens = (double)tally->accepted + windows;
    wt_put_count(row, "windows", tally->windows);
    wt_put_number(row, "tokens", tokens);
    wt_put_number(row, "ms", tally->ms);
    wt_put_number(row, "ms_per_window", tally->ms / windows);
    wt_put_number(row, "tokens_per_window", tokens / windows);
    wt_put_number(row, "acceptance",
                  fmax((double)tally->accepted, 0) / fmax((double)tally->T - windows, 0));
    wt_put_number(row, "ms_per_token", tally->ms / tokens);
}

static json_object *by_request(const struct wt_window_stats *stats, const struct wt_trace *trace)
{
    json_object *rows = wt_array();
    int knows_reads = wt_trace_knows(trace, WT_COUNTER_BIT(WTRACE_FILE_READS));
    WT_EACH (const struct wt_request, request, &stats->requests.items) {
        json_object *row = wt_append_object(rows);
        wt_put_number(row, "req", request->req);
        put_tally(row, &request->tally);
        wt_put_number(row, "max_ms", request->max_ms);
        wt_put_number(row, "prompt_ms", request->prompt_ms);
        wt_put_number(row, "file_reads", knows_reads ? request->file_reads : NAN);
    }
    return rows;
}

json_object *wt_by_size(const struct wt_window_stats *stats)
{
    json_object *rows = wt_array();
    for (int i = 0; i < WT_PROMPT_GROUP; i++) {
        const struct wt_group *group = &stats->groups[i];
        if (!group->tally.windows)
            continue;
        json_object *row = wt_append_object(rows);
        wt_put_number(row, "T", group->least_T);
        wt_put_number(row, "T_max", group->most_T);
        wt_put(row, "size",
               wt_sentence(row, group->least_T < group->most_T ? "{T}-{T_max}" : "{T}"));
        put_tally(row, &group->tally);
    }
    return rows;
}

void wt_put_window_summary(json_object *summary, struct wt_window_stats *stats,
                           const struct wt_trace *trace)
{
    wt_put_count(summary, "windows", stats->all.windows);
    wt_put_count(summary, "requests", stats->request_count);
    wt_put_number(summary, "tokens", wt_sums_tokens(&stats->all));
    wt_put_count(summary, "left_out", trace->flawed);
    put_means(summary, &stats->all, trace);
    wt_put_percentiles(summary, "total_ms", &stats->totals);
    put_rates(summary, stats);
    json_object *slowest = wt_put(summary, "slowest", wt_array());
    WT_EACH (const struct wt_ranked_record, slow, &stats->slowest.items)
        wt_put_record(wt_append_object(slowest), trace, &slow->record, slow->rank.order);
    wt_put(summary, "by_request", by_request(stats, trace));
    wt_put(summary, "by_T", wt_by_size(stats));
}

static void say_known_lines(FILE *out, json_object *summary)
{
#define PHASE_(NAME, name) ", " #name " {" #name ":2}"
    wt_say(out, wt_get(summary, "ms_per_window"),
           "ms/window: total {total:2}" WTRACE_PHASES(PHASE_) "\n");
    wt_say(out, wt_get(summary, "per_window"),
           "per window: vram_hits {vram_hits:2}, cpu_entries {cpu_entries:2}, ram_reads "
           "{ram_reads:2}, file_reads {file_reads:2}, ram_moved {ram_moved:2}, gpu_swapped "
           "{gpu_swapped:2}\n");
    wt_say(out, wt_get(summary, "total_ms"),
           "total ms p50 {p50:2} p90 {p90:2} p99 {p99:2} max {max:2}\n");
}

static void say_slowest(FILE *out, json_object *rows)
{
    static const struct wt_column columns[] = {
        {"req", "{req}"},
        {"win", "{win}"},
        {"T", "{T}"},
        {"ms", "{total:2}"},
        {"run", "{run:2}"},
        {"vram_hits", "{vram_hits}"},
        {"ram_reads", "{ram_reads}"},
        {"file_reads", "{file_reads}"},
        {"file_bytes", "{file_bytes:B}"},
        {"ram_moved", "{ram_moved}"},
        {0},
    };
    wt_say_table(out, "Slowest windows", rows, columns, 5);
}

void wt_say_by_size(FILE *out, json_object *rows)
{
    static const struct wt_column columns[] = {
        {"T", "{size}"},
        {"windows", "{windows}"},
        {"ms/window", "{ms_per_window:f}"},
        {"acceptance", "{acceptance:%?-}"},
        {"tokens/window", "{tokens_per_window:2}"},
        {"ms/token", "{ms_per_token:f}"},
        {0},
    };
    wt_say_table(out, "By window size", rows, columns, SIZE_MAX);
}

static void say_requests(FILE *out, json_object *summary)
{
    static const struct wt_column columns[] = {
        {"req", "{req}"},
        {"windows", "{windows}"},
        {"tokens", "{tokens}"},
        {"ms", "{ms:2}"},
        {"ms/token", "{ms_per_token:f}"},
        {"longest ms", "{max_ms:2}"},
        {"file_reads", "{file_reads}"},
        {0},
    };
    json_object *requests = wt_get(summary, "by_request");
    int many = wt_length(requests) > SHOWN_REQUESTS;
    if (many)
        wt_keep_largest(requests, "ms_per_token", WT_LISTED_REQUESTS);
    wt_say_table(out, many ? "By request, slowest first" : "By request", requests, columns,
                 SHOWN_REQUESTS);
}

void wt_say_window_summary(FILE *out, json_object *summary)
{
    wt_say(out, summary, "{windows} windows, {requests} requests\n");
    if (!wt_get_flag(summary, "windows"))
        return;
    say_known_lines(out, summary);
    fputc('\n', out);
    if (wt_get_flag(summary, "decode.windows"))
        wt_say(out, wt_get(summary, "decode"),
               "Decoding: {tokens} token{tokens:s} in {ms:2} ms, {ms_per_token:f} ms a token, "
               "{tokens_per_second:2} tokens/s\n");
    if (wt_get_flag(summary, "prompt.windows"))
        wt_say(out, wt_get(summary, "prompt"),
               "Prompts: {tokens} token{tokens:s} in {ms:2} ms and {windows} window{windows:s}, "
               "which the tables leave out\n");
    say_slowest(out, wt_get(summary, "slowest"));
    say_requests(out, summary);
    wt_say_by_size(out, wt_get(summary, "by_T"));
}
