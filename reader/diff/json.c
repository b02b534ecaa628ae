/* The JSON of `wtrace diff`. */
#include <math.h>

#include "reader/diff/diff.h"
#include "reader/frames/items.h"
#include "reader/output/figures.h"
#include "reader/why/why.h"
#include "reader/windows/summary.h"

#define LABEL_(NAME, key, label) label,
const char *const wt_measure_labels[] = {WT_FRAME_MEASURES(LABEL_)};

static json_object *put_sides(json_object *object, const struct wt_change *change)
{
    wt_put_number(object, "a", change->a);
    wt_put_number(object, "b", change->b);
    wt_put_number(object, "delta", change->delta);
    wt_put_number(object, "change", change->delta / change->a);
    return object;
}

static json_object *put_change(json_object *parent, const struct wt_change *change)
{
    return put_sides(wt_put_object(parent, change->name), change);
}

static json_object *append_change(json_object *rows, const char *name,
                                  const struct wt_change *change)
{
    json_object *row = wt_append_object(rows);
    wt_put_text(row, "name", WT_NAME_OR_NUMBER(name, change->number));
    return put_sides(row, change);
}

static void put_changes(json_object *parent, const char *key, const GArray *changes)
{
    json_object *rows = wt_put_array(parent, key);
    WT_EACH (const struct wt_change, change, changes)
        wt_put_number(append_change(rows, change->name, change), "size", fabs(change->delta));
}

static void put_main(json_object *result, const struct wt_diff *diff)
{
    json_object *change = put_change(result, &diff->main);
    wt_put(change, "ci95", NULL);
    if (!wt_diff_has_interval(diff))
        return;
    json_object *interval = wt_put_array(change, "ci95");
    json_object_array_add(interval, wt_number(diff->main.delta - diff->margin));
    json_object_array_add(interval, wt_number(diff->main.delta + diff->margin));
}

static void put_sizes(json_object *rows, const struct wt_diff *diff)
{
    for (int i = 0; i < WT_PROMPT_GROUP; i++) {
        const struct wt_group *of[] = {&diff->runs[0]->windows.groups[i],
                                       &diff->runs[1]->windows.groups[i]};
        if (!of[0]->tally.windows && !of[1]->tally.windows)
            continue;
        json_object *row = wt_append_object(rows);
        wt_put_number(row, "T", of[!of[0]->tally.windows]->least_T);
        for (int run = 0; run < 2; run++) {
            wt_put(row, run ? "b" : "a", NULL);
            if (of[run]->tally.windows)
                wt_put_size(wt_put_object(row, run ? "b" : "a"), of[run]);
        }
    }
}

static void put_windows(json_object *result, const struct wt_diff *diff)
{
    const struct wt_window_diff *windows = &diff->windows;
    put_change(result, &windows->first_token);
    put_change(result, &windows->ms_per_window);
    put_change(result, &windows->tokens_per_window);
    put_change(result, &windows->tokens);
    if (diff->has_kernel)
        put_change(result, &windows->disk_bytes);
    json_object *split = wt_put_object(result, "split"), *share = wt_put_object(result, "share");
    wt_put_number(split, "cost", windows->by_cost);
    wt_put_number(split, "acceptance", windows->by_acceptance);
    json_object *parts = wt_put_array(result, "parts"),
                *counters = wt_put_array(result, "counters");
    for (const struct wt_change *part = windows->parts; part < windows->parts + WT_N_PARTS;
         part++) {
        wt_put_number(share, part->name, (part->b - part->a) / diff->main.delta + 0.0);
        if (wt_change_exists(part))
            append_change(parts, part->name, part);
    }
    for (const struct wt_change *counter = windows->counters;
         counter < windows->counters + WT_N_COUNTS; counter++)
        if (wt_change_exists(counter))
            wt_put_flag(append_change(counters, counter->name, counter), "moved",
                        wt_is_unequal(*counter, WT_COUNTER_MOVED));
    put_changes(result, "phases", windows->phases);
    put_sizes(wt_put_array(result, "by_T"), diff);
}

static void put_frames(json_object *result, const struct wt_diff *diff)
{
    const struct wt_frame_diff *frames = &diff->frames;
    json_object *measures = wt_put_array(result, "measures"),
                *shared = wt_put_array(result, "compiled_in_both");
    for (int i = 0; i < WT_N_MEASURES; i++) {
        if (i != WT_MEASURE_MEAN_MS)
            put_change(result, &frames->measures[i]);
        if (wt_change_exists(&frames->measures[i]))
            append_change(measures, wt_measure_labels[i], &frames->measures[i]);
    }
    put_changes(result, "finishes", frames->finishes);
    WT_EACH (const struct wt_shared_shader, shader, frames->shared)
        wt_put_shader(wt_append_object(shared), shader->in_b);
    wt_put_count(result, "compiled_in_both_count", frames->shared_count);
    put_change(result, &frames->shaders);
}

json_object *wt_diff_json(const struct wt_trace traces[2], const struct wt_diff *diff)
{
    bool of_frames = wt_run_is_frames(diff->runs[0]);
    json_object *result = json_object_new_object();
    wt_put_text(result, "kind", of_frames ? "frames" : "windows");
    wt_put_string(result, "verdict", wt_diff_verdict(diff));
    wt_put(result, "measurable",
           wt_diff_has_interval(diff) ? json_object_new_boolean(wt_diff_is_measurable(diff))
                                      : NULL);
    wt_put_texts(result, "warnings", wt_diff_warnings(diff));
    wt_put(result, "a", wt_new_result(&traces[0]));
    wt_put(result, "b", wt_new_result(&traces[1]));
    wt_put_text(result, "judged_by", wt_diff_judged_by(diff).name);
    put_main(result, diff);
    put_changes(result, "causes", diff->causes);
    put_changes(result, "functions", diff->functions);
    json_object *culprits = wt_put_object(result, "culprits");
    wt_put_culprits(wt_put_array(culprits, "more_in_b"), diff->grown, 0, SIZE_MAX);
    wt_put_culprits(wt_put_array(culprits, "more_in_a"), diff->shrunk, 0, SIZE_MAX);
    (of_frames ? put_frames : put_windows)(result, diff);
    return result;
}
