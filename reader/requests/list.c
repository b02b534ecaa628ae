#include "reader/requests/list.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/requests/figures.h"
#include "reader/output/figures.h"
#include "reader/output/number.h"
#include "reader/output/table.h"

#define TABLE_ROWS 10000 /* a table is held in memory until its widths are known */

/* After the id: key, heading and decimals. */
static const struct {
    const char *key, *heading;
    int decimals;
} columns[] = {
    {"start_unix_s", "<arrived", 6},
    {"prompt_tokens", "prompt", 0},
    {"cached_tokens", "cached", 0},
    {"tokens", "tokens", 0},
    {"queue_ms", "queue ms", 1},
    {"ttft_ms", "first token ms", 1},
    {"tokens_per_second", "tokens/s", 1},
    {"longest_gap_ms", "longest gap ms", 1},
    {"drafted", "drafted", 0},
    {"accepted", "accepted", 0},
    {"shifts", "shifts", 0},
};

struct cells {
    double of[G_N_ELEMENTS(columns)];
};

static struct cells cells_of(const struct wt_evidence *evidence,
                             const struct wt_ctx_request *request)
{
    struct wt_request_figures figures = wt_figures_of(request);
    return (struct cells){{wt_unix_seconds(evidence, wt_request_range(request).from_ns),
                           figures.prompt_tokens, figures.cached_tokens, request->tokens,
                           figures.queue_ms, figures.ttft_ms, figures.tokens_per_second,
                           figures.longest_gap_ms, request->drafted, request->accepted,
                           request->shifts}};
}

void wt_put_request(json_object *row, const struct wt_evidence *evidence,
                    const struct wt_ctx_request *request)
{
    struct cells cells = cells_of(evidence, request);
    wt_put_count(row, "id", request->id);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        wt_put_number(row, columns[i].key, cells.of[i]);
}

static void write_json(FILE *out, const struct wt_trace *trace, const GArray *requests)
{
    wt_begin_json_list(out, wt_new_result(trace), "requests");
    for (size_t i = 0; i < wt_count(requests); i++) {
        json_object *row = json_object_new_object();
        wt_put_request(row, &trace->run.evidence,
                       WT_AT(requests, const struct wt_ctx_request *, i));
        fprintf(out, "%s\n%s", i ? "," : "", wt_json_text(row));
        json_object_put(row);
    }
    fputs("\n]}\n", out);
}

static void write_csv(FILE *out, const struct wt_evidence *evidence, const GArray *requests)
{
    fputs("id", out);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        fprintf(out, ",%s", columns[i].key);
    WT_EACH (const struct wt_ctx_request *const, request, requests) {
        struct cells cells = cells_of(evidence, *request);
        fprintf(out, "\n%" PRIu64, (*request)->id);
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            fprintf(
                out, ",%s",
                isnan(cells.of[i])
                    ? ""
                    : WT_FIXED(cells.of[i], columns[i].decimals == 1 ? 3 : columns[i].decimals));
    }
    fputc('\n', out);
}

static void write_table(FILE *out, const struct wt_evidence *evidence, const GArray *requests,
                        size_t first)
{
    GString *line = g_string_new("id");
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(line, "\t%s", columns[i].heading);
    struct wt_table table = wt_table_new(line->str, SIZE_MAX);
    for (size_t row = first; row < MIN(first + TABLE_ROWS, wt_count(requests)); row++) {
        const struct wt_ctx_request *request = WT_AT(requests, const struct wt_ctx_request *, row);
        struct cells cells = cells_of(evidence, request);
        g_string_printf(line, "%" PRIu64, request->id);
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            g_string_append_printf(
                line, "\t%s",
                wt_or_dash(WT_FIXED(cells.of[i], i ? columns[i].decimals : WT_STYLE_CLOCK)));
        wt_table_add(&table, "%s", line->str);
    }
    wt_table_print(&table, out, "In order of arrival; `wtrace why --request ID` explains one");
    g_string_free(line, TRUE);
}

static void write_text(FILE *out, const struct wt_evidence *evidence, const GArray *requests)
{
    fprintf(out, "%zu request%s\n", wt_count(requests), WT_PLURAL(wt_count(requests)));
    for (size_t first = 0; first < wt_count(requests); first += TABLE_ROWS)
        write_table(out, evidence, requests, first);
}

uint64_t wt_write_request_list(FILE *out, const struct wt_trace *trace, enum wt_list_format format)
{
    GArray *requests = wt_list_requests(&trace->run.evidence);
    size_t count = wt_count(requests);
    if (format == WT_LIST_JSON)
        write_json(out, trace, requests);
    else
        (format == WT_LIST_CSV ? write_csv : write_text)(out, &trace->run.evidence, requests);
    wt_array_free(&requests);
    return count;
}
