#include "reader/report/columns.h"

#include <math.h>

#include "analysis/charts/columns.h"
#include "reader/report/definitions.h"

#define US_A_MS 1e3
#define LARGEST_EXACT 9e15

/* Key, member and scale. The page has times in whole microseconds. */
#define FIGURE_(key, member, scale)                    \
    {                                                  \
        key, offsetof(struct wt_column, member), scale \
    }

static const struct figure {
    const char *key;
    size_t offset;
    double scale;
} figures[] = {
    FIGURE_("start", start_ms, US_A_MS),
    FIGURE_("end", end_ms, US_A_MS),
    FIGURE_("count", count, 1),
    FIGURE_("sum", ms, US_A_MS),
    FIGURE_("late", late, 1),
    FIGURE_("missed", missed_beats, 1),
    FIGURE_("moves", moves, 1),
    FIGURE_("file_reads", file_reads, 1),
    FIGURE_("longest", longest.ms, US_A_MS),
    FIGURE_("expected", longest.expected_ms, US_A_MS),
};

static void add_whole(json_object *array, double value)
{
    json_object_array_add(
        array, json_object_new_int64(isfinite(value)
                                         ? llround(fmax(fmin(value, LARGEST_EXACT), -LARGEST_EXACT))
                                         : 0));
}

/* Empty if it is 0 throughout. */
static json_object *values_of(const GArray *columns, size_t offset, double scale)
{
    json_object *values = json_object_new_array();
    bool has_any = false;
    WT_EACH (const struct wt_column, column, columns)
        has_any |= fabs(*(const double *)((const char *)column + offset)) * scale >= 0.5;
    WT_EACH (const struct wt_column, column, columns)
        if (has_any)
            add_whole(values, *(const double *)((const char *)column + offset) * scale);
    return values;
}

/* `offset` is that of an array of ms in a column. */
static void add_layer(json_object *layers, const GArray *columns, size_t offset, size_t index,
                      const char *name)
{
    json_object *values = values_of(columns, offset + index * sizeof(double), US_A_MS);
    if (!json_object_array_length(values)) {
        json_object_put(values);
        return;
    }
    json_object *layer = wt_append_object(layers);
    wt_put_text(layer, "name", name);
    wt_put(layer, "values", values);
}

static void put_layers(json_object *table, const GArray *columns,
                       const struct wt_findings *findings)
{
    json_object *causes = wt_put_array(table, "causes"), *phases = wt_put_array(table, "phases"),
                *zones = wt_put_array(table, "zones");
    bool knows_causes = findings->breakdown.has_kernel || wt_run_is_frames(findings->run);
    for (uint32_t cause = 0; knows_causes && cause < WT_MAX_CAUSES; cause++)
        add_layer(causes, columns, offsetof(struct wt_column, causes), cause,
                  wt_cause(cause)->name);
    for (size_t phase = 0; phase <= WTRACE_OTHER; phase++)
        add_layer(phases, columns, offsetof(struct wt_column, phases), phase,
                  wt_phase_names[phase]);
    size_t offset = offsetof(struct wt_column, zones);
    for (size_t i = 0; i < MIN(wt_count(findings->zones), WT_CHARTED_ZONES); i++)
        add_layer(zones, columns, offset, i, WT_AT(findings->zones, struct wt_zone_time, i).name);
    add_layer(zones, columns, offset, WT_CHARTED_ZONES, "in other zones");
    add_layer(zones, columns, offset, WT_CHARTED_ZONES + 1, "in no zone");
}

static void add_three(json_object *array, int64_t first, int64_t second, int64_t third)
{
    json_object_array_add(array, json_object_new_int64(first));
    json_object_array_add(array, json_object_new_int64(second));
    json_object_array_add(array, json_object_new_int64(third));
}

static json_object *append_array(json_object *array)
{
    json_object *inner = json_object_new_array();
    json_object_array_add(array, inner);
    return inner;
}

/* [number, req, win, parts, steps, zones], of which the last three are flat lists of triples. */
static void append_detail(json_object *details, const struct wt_span_detail *span,
                          struct wt_page_definitions *definitions)
{
    json_object *detail = append_array(details);
    add_three(detail, (int64_t)MIN(span->number, INT64_MAX), span->req, span->win);
    if (!span->parts && !span->zones)
        return;
    json_object *parts = append_array(detail), *steps = append_array(detail),
                *zones = append_array(detail);
    WT_EACH (const struct wt_path_part, part, span->parts)
        add_three(parts, wt_culprit_index(definitions, part->culprit),
                  wt_stack_index(definitions, part->stack), part->us);
    WT_EACH (const struct wt_timed_step, step, span->steps)
        add_three(steps, wt_culprit_index(definitions, step->culprit), step->start_us, step->us);
    WT_EACH (const struct wt_zone, zone, span->zones)
        add_three(zones, wt_zone_index(definitions, zone->name), zone->start_us, zone->us);
}

static void put_table(json_object *table, const GArray *columns, const struct wt_findings *findings,
                      struct wt_page_definitions *definitions)
{
    for (const struct figure *figure = figures; figure < figures + G_N_ELEMENTS(figures); figure++)
        wt_put(table, figure->key, values_of(columns, figure->offset, figure->scale));
    put_layers(table, columns, findings);
    json_object *details = wt_put_array(table, "details");
    WT_EACH (const struct wt_column, column, columns)
        append_detail(details, &column->longest, definitions);
}

void wt_put_columns(json_object *run, const struct wt_findings *findings, size_t most)
{
    struct wt_columns columns = wt_make_columns(findings, most);
    struct wt_page_definitions definitions =
        wt_put_definitions(run, &findings->run->evidence.definitions);
    put_table(wt_put_object(run, "spans"), columns.spans, findings, &definitions);
    put_table(wt_put_object(run, "prompts"), columns.prompts, findings, &definitions);
    wt_put_count(run, "prompt_count", columns.prompt_count);
    wt_page_definitions_free(&definitions);
    wt_columns_free(&columns);
}
