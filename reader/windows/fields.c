#include "reader/windows/fields.h"

#include <inttypes.h>
#include <string.h>

#include "reader/output/number.h"

struct field {
    const char *name;
    size_t offset;
    enum {
        I32,
        I64,
        F64
    } type;
    unsigned bit;
};

#define FIELD_(name, type, bit) {#name, offsetof(struct wt_window, name), type, bit},
#define PHASE_(NAME, name) FIELD_(name, F64, WT_PHASE_BIT(WTRACE_##NAME))
#define SUM_(NAME, name) FIELD_(name, F64, WT_COUNTER_BIT(WTRACE_##NAME))
#define COUNT_(NAME, name) FIELD_(name, I64, WT_COUNTER_BIT(WTRACE_##NAME))
#define HEAD_(X)            \
    X(req, I32, 0)          \
    X(win, I32, 0)          \
    X(T, I32, 0)            \
    X(accepted, I32, 0)     \
    X(flags, I32, 0)        \
    X(pos, I64, WT_POS_BIT) \
    X(t, F64, 0)            \
    X(total, F64, 0)

static const struct field fields[] = {HEAD_(FIELD_) WTRACE_PHASES(PHASE_) WTRACE_SUMS(SUM_)
                                          WTRACE_COUNTS(COUNT_)};

static int64_t integer_of(const union wt_record *record, const struct field *field)
{
    const void *at = (const char *)record + field->offset;
    return field->type == I32 ? *(const int32_t *)at : *(const int64_t *)at;
}

static double time_of(const union wt_record *record, const struct field *field)
{
    return record->ms[(field->offset - offsetof(struct wt_window, t)) / sizeof(double)];
}

void wt_put_record(json_object *object, const struct wt_trace *trace, const union wt_record *record,
                   uint64_t index)
{
    wt_put_count(object, "record", index);
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        json_object *value = NULL;
        if (wt_trace_knows(trace, field->bit))
            value = field->type == F64 ? wt_number(time_of(record, field))
                                       : json_object_new_int64(integer_of(record, field));
        wt_put(object, field->name, value);
    }
}

static void write_row(FILE *out, const struct wt_trace *trace, const union wt_record *record)
{
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        if (field > fields)
            fputc(',', out);
        if (!wt_trace_knows(trace, field->bit))
            continue;
        if (field->type == F64)
            fputs(WT_EXACT(time_of(record, field)), out);
        else
            fprintf(out, "%" PRId64, integer_of(record, field));
    }
    fputc('\n', out);
}

uint64_t wt_write_windows_csv(FILE *out, struct wt_trace *trace)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fprintf(out, "%s%c", fields[i].name, i + 1 < G_N_ELEMENTS(fields) ? ',' : '\n');
    for (const union wt_record *record; !ferror(out) && (record = wt_trace_any_record(trace));)
        write_row(out, trace, record);
    return trace->records;
}
