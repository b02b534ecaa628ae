#include "reader/frames/list.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reader/output/figures.h"
#include "reader/output/number.h"
#include "reader/output/result.h"

struct list {
    FILE *out;
    const struct wt_run *run;
    struct wt_norm norm;
    enum wt_list_format format;
    size_t position;
    uint64_t written;
};

struct row {
    uint64_t frame;
    double start_unix_s, ms;
    bool is_late;
    struct wt_account account;
};

static void write_json(const struct list *list, const struct row *row)
{
    json_object *frame = json_object_new_object();
    wt_put_count(frame, "frame", row->frame);
    wt_put_number(frame, "start_unix_s", row->start_unix_s);
    wt_put_number(frame, "ms", row->ms);
    wt_put_flag(frame, "late", row->is_late);
    wt_put_causes(frame, &row->account);
    fprintf(list->out, "%s\n%s", list->written ? "," : "", wt_json_text(frame));
    json_object_put(frame);
}

static void write_csv(FILE *out, const struct row *row)
{
    fprintf(out, "%" PRIu64 ",%s,%s,%d", row->frame,
            isnan(row->start_unix_s) ? "" : WT_FIXED(row->start_unix_s, 6), WT_EXACT(row->ms),
            row->is_late);
    for (uint32_t cause = 0; cause < WT_N_CAUSES; cause++)
        fprintf(out, ",%s", WT_EXACT(round(row->account.ms[cause] * 1e6) / 1e6));
    fputc('\n', out);
}

static void write_frame(struct list *list, const struct wt_ctx_span *span)
{
    const struct wt_norm *norm = &list->norm;
    size_t position = list->position++;
    if (!wt_range_overlaps(list->run->evidence.range, span->start_ns, span->end_ns))
        return;
    struct row row = {span->number, wt_unix_seconds(&list->run->evidence, span->start_ns),
                      wt_to_ms(wt_span_ns(span)), false, wt_account_span(span, norm->pace_ms)};
    row.is_late = position >= norm->loading &&
                  wt_is_late(norm, row.ms - row.account.ms[WT_CAUSE_IDLE],
                             wt_expected_ms(norm, norm->typical_ms, position - norm->loading));
    if (list->format == WT_LIST_JSON) {
        write_json(list, &row);
    } else if (list->format == WT_LIST_CSV) {
        write_csv(list->out, &row);
    } else {
        fprintf(list->out, "%8" PRIu64 "  %12s  %9.2f  %-4s  ", row.frame,
                WT_CLOCK(row.start_unix_s), row.ms, row.is_late ? "late" : "");
        wt_print_causes(list->out, &row.account);
    }
    list->written++;
}

static void visit(const struct wt_ctx_record *record, void *list)
{
    if (record->span.kind == WT_SPAN_FRAME)
        write_frame(list, &record->span);
}

static void write_head(FILE *out, const struct wt_trace *trace, enum wt_list_format format)
{
    if (format == WT_LIST_JSON) {
        wt_begin_json_list(out, wt_new_result(trace), "frames");
    } else if (format == WT_LIST_CSV) {
        fputs("frame,start_unix_s,ms,late", out);
        for (uint32_t cause = 0; cause < WT_N_CAUSES; cause++)
            fprintf(out, ",%s_ms", wt_cause(cause)->name);
        fputc('\n', out);
    } else {
        fprintf(out, "%8s  %-12s  %9s        causes\n", "frame", "began", "ms");
    }
}

uint64_t wt_write_frame_list(FILE *out, const struct wt_trace *trace, enum wt_list_format format)
{
    struct list list = {out, &trace->run, wt_find_norm(&trace->run), format, 0, 0};
    write_head(out, trace, format);
    wt_run_replay(list.run, WT_CTX_BIT(SPAN), visit, &list);
    if (!list.position)
        WT_EACH (const struct wt_frame_time, frame, list.run->frames.times)
            write_frame(&list, wt_span_of_rows(&(struct wt_ctx_span){0}, frame));
    if (format == WT_LIST_JSON)
        fputs("\n]}\n", out);
    return list.written;
}
