#include "analysis/charts/columns.h"

#include <math.h>

#include "analysis/charts/thinning.h"
#include "analysis/path/timed.h"

#define LEAST_PART 0.005 /* of its span; the same for a zone */
#define MOST_PARTS 12
#define MOST_ZONES 24
#define ORDINARY_DETAIL 3 /* a span that is on time gets one part in as many */

struct pass {
    const struct wt_findings *findings;
    struct wt_thinning thinning;
    struct wt_columns columns;
    uint64_t position;
    double end_ms;          /* of the last span */
    bool is_open;           /* the last column takes more spans */
    struct wt_map by_start; /* struct place: the column that each span began */
};

struct place {
    bool is_prompt;
    size_t index;
};

static const struct wt_window_brief *brief_of(const struct wt_run *run,
                                              const struct wt_judged_span *one)
{
    bool is_window = !one->span || one->span->kind == WT_SPAN_WINDOW;
    return is_window && one->number < wt_count(run->windows.briefs)
               ? &WT_AT(run->windows.briefs, struct wt_window_brief, one->number)
               : NULL;
}

static void add_zones(struct wt_column *column, const struct wt_findings *findings,
                      const struct wt_judged_span *one)
{
    struct wt_profile profile = {0};
    double outside_ms = wt_wall_ms(one);
    if (one->zones)
        wt_profile_add_zones(&profile, one->zones, &findings->run->evidence.definitions);
    WT_EACH_VALUE (const struct wt_zone_time, zone, &profile.zones) {
        size_t at = 0, named = MIN(wt_count(findings->zones), WT_CHARTED_ZONES);
        while (at < named &&
               strcmp(WT_AT(findings->zones, struct wt_zone_time, at).name, zone->name) != 0)
            at++;
        column->zones[at < named ? at : WT_CHARTED_ZONES] += zone->ms;
        outside_ms -= zone->ms;
    }
    column->zones[WT_CHARTED_ZONES + 1] += fmax(outside_ms, 0);
    wt_profile_free(&profile);
}

static void add_sums(struct wt_column *column, const struct wt_findings *findings,
                     const struct wt_judged_span *one, double start_ms)
{
    const struct wt_window_brief *brief = brief_of(findings->run, one);
    bool is_prompt = one->span && one->span->kind == WT_SPAN_PROMPT,
         is_late = one->group == WT_SPANS_LATE;
    double ms = is_prompt ? wt_wall_ms(one) : one->ms;
    if (column->count++ == 0 || ms > column->longest.ms)
        column->longest = (struct wt_span_detail){.start_ms = start_ms,
                                                  .ms = ms,
                                                  .expected_ms = one->expected_ms,
                                                  .number = one->number,
                                                  .req = brief       ? brief->req
                                                         : is_prompt ? (int32_t)one->span->number
                                                                     : -1,
                                                  .win = brief ? brief->win : -1,
                                                  .is_late = is_late};
    column->end_ms = start_ms + wt_wall_ms(one);
    column->ms += ms;
    column->late += is_late;
    column->missed_beats += findings->beat ? one->missed_beats : 0;
    for (int cause = 0; cause < WT_MAX_CAUSES; cause++)
        column->causes[cause] += one->account.ms[cause];
    if (wt_count(findings->zones))
        add_zones(column, findings, one);
    if (!brief)
        return;
    for (int phase = 0; phase <= WTRACE_OTHER; phase++)
        column->phases[phase] += brief->phases[phase];
    column->moves += brief->moves;
    column->file_reads += brief->file_reads;
}

/* A span has its parts largest first. */
static GArray *largest_parts(const struct wt_ctx_span *span, size_t most)
{
    GArray *parts = NULL;
    for (const struct wt_path_part *part = span->parts; part < span->parts + span->n_parts; part++)
        if (!part->stack && wt_count(parts) < most &&
            part->us * 1e3 >= LEAST_PART * (double)wt_span_ns(span))
            WT_ADD(&parts, struct wt_path_part) =
                (struct wt_path_part){part->culprit, wt_main_stack(span, part->culprit), part->us};
    return parts;
}

static GArray *longest_zones(const struct wt_judged_span *one, size_t most)
{
    const struct wt_ctx_zones *all = one->zones;
    double us[WTRACE_MAX_ZONES], least_us = LEAST_PART * 1e3 * wt_wall_ms(one);
    for (uint32_t i = 0; i < all->count; i++)
        us[i] = all->zones[i].us;
    if (all->count > most)
        least_us = fmax(least_us, wt_quantile(us, all->count, 1 - (double)most / all->count));
    uint32_t offset_us =
        (uint32_t)((MAX(all->start_ns, one->span->start_ns) - one->span->start_ns) / WT_US);
    GArray *zones = NULL;
    for (const struct wt_zone *zone = all->zones; zone < all->zones + all->count; zone++)
        if (zone->us >= least_us)
            WT_ADD(&zones, struct wt_zone) =
                (struct wt_zone){zone->name, offset_us + zone->start_us, zone->us};
    return zones;
}

static void add_detail(struct pass *pass, struct wt_column *column,
                       const struct wt_judged_span *one, struct place place)
{
    size_t fraction = one->group == WT_SPANS_USUAL ? ORDINARY_DETAIL : 1;
    if (!one->span || !one->span->tid)
        return;
    column->longest.parts = largest_parts(one->span, MOST_PARTS / fraction);
    column->longest.zones = one->zones ? longest_zones(one, MOST_ZONES / fraction) : NULL;
    *WT_GET(&pass->by_start, struct place, one->span->start_ns) = place;
}

static void free_detail(struct wt_span_detail *span)
{
    wt_array_free(&span->parts);
    wt_array_free(&span->steps);
    wt_array_free(&span->zones);
}

static struct wt_column *new_column(GArray **columns, double start_ms)
{
    struct wt_column *column = &WT_ADD(columns, struct wt_column);
    *column = (struct wt_column){.start_ms = start_ms};
    return column;
}

static void add_prompt(struct pass *pass, const struct wt_judged_span *one, double start_ms)
{
    size_t count = wt_count(pass->columns.prompts);
    double least_ms = pass->thinning.least_prompt_ms;
    if (wt_wall_ms(one) < least_ms ||
        (wt_wall_ms(one) == least_ms && count >= pass->thinning.most_prompts))
        return;
    struct wt_column *column = new_column(&pass->columns.prompts, start_ms);
    add_sums(column, pass->findings, one, start_ms);
    add_detail(pass, column, one, (struct place){true, count});
}

static void add_span(struct pass *pass, const struct wt_judged_span *one, double start_ms)
{
    const struct wt_thinning *thinning = &pass->thinning;
    size_t count = wt_count(pass->columns.spans);
    struct wt_column *column =
        count ? &WT_AT(pass->columns.spans, struct wt_column, count - 1) : NULL;
    bool is_single =
        thinning->stride == 1 || thinning->is_single[MIN(pass->position, thinning->count)];
    start_ms = column ? fmax(start_ms, column->start_ms) : start_ms;
    if (!column || !pass->is_open || is_single || start_ms - column->end_ms > thinning->pause_ms)
        column = new_column(&pass->columns.spans, start_ms);
    free_detail(&column->longest);
    add_sums(column, pass->findings, one, start_ms);
    if (column->count == 1)
        add_detail(pass, column, one, (struct place){false, count});
    pass->is_open = !is_single && column->count < (double)thinning->stride;
    pass->position++;
}

static void visit_span(const struct wt_judged_span *one, void *visitor)
{
    struct pass *pass = visitor;
    double start_ms = one->span && one->span->tid
                          ? wt_ms_into(&pass->findings->run->evidence, one->span->start_ns)
                          : pass->end_ms;
    pass->end_ms = start_ms + wt_wall_ms(one);
    (one->group == WT_SPANS_PROMPT ? add_prompt : add_span)(pass, one, start_ms);
}

static void add_steps(const struct wt_ctx_span *span, const struct wt_ctx_steps *steps,
                      void *visitor)
{
    struct pass *pass = visitor;
    const struct place *place = wt_map_find(&pass->by_start, span->start_ns);
    if (!place)
        return;
    GArray *columns = place->is_prompt ? pass->columns.prompts : pass->columns.spans;
    struct wt_column *column = &WT_AT(columns, struct wt_column, place->index);
    GArray **kept = &column->longest.steps;
    if (column->count > 1)
        return;
    wt_array_truncate(*kept, 0);
    memcpy(wt_array_extend(kept, sizeof *steps->steps, steps->count), steps->steps,
           steps->count * sizeof *steps->steps);
}

struct wt_columns wt_make_columns(const struct wt_findings *findings, size_t most)
{
    struct pass pass = {.findings = findings, .thinning = wt_plan_thinning(findings, most)};
    wt_visit_spans(&findings->breakdown, findings->run, visit_span, &pass);
    if (findings->breakdown.has_paths)
        wt_visit_timed_paths(findings->run, add_steps, &pass);
    pass.columns.prompt_count = pass.thinning.prompt_count;
    g_free(pass.thinning.is_single);
    wt_map_free(&pass.by_start);
    return pass.columns;
}

static void free_columns(GArray **columns)
{
    WT_EACH (struct wt_column, column, *columns)
        free_detail(&column->longest);
    wt_array_free(columns);
}

void wt_columns_free(struct wt_columns *columns)
{
    free_columns(&columns->spans);
    free_columns(&columns->prompts);
}
