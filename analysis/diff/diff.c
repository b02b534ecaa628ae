#include "analysis/diff/diff.h"

#include <math.h>

#include "analysis/diff/kinds.h"

#define LISTED_FUNCTIONS 20

struct wt_change wt_change_of(const char *name, double a, double b)
{
    double delta = fabs(b - a) <= 1e-12 * fabs(a) ? 0 : b - a; /* less is rounding */
    return (struct wt_change){fmax(fabs(delta), -1), name, a, b, delta, 0};
}

bool wt_change_exists(const struct wt_change *change)
{
    return fabs(change->a) >= 5e-5 || fabs(change->b) >= 5e-5;
}

void wt_add_change(GArray **changes, struct wt_change change)
{
    if (wt_change_exists(&change))
        WT_ADD(changes, struct wt_change) = change;
}

bool wt_is_unequal(struct wt_change change, double tolerance)
{
    return fabs(change.a - change.b) > tolerance * fmax(change.a, change.b);
}

static double own_ms(const struct wt_map *functions, const struct wt_location *at)
{
    const struct wt_function *function = wt_map_find(functions, at->key);
    return function ? function->ms : 0;
}

static void compare_functions(struct wt_diff *diff, const struct wt_culprit_table tables[2],
                              const double units[2])
{
    struct wt_map functions[2] = {0};
    wt_functions_on_cpu(&functions[0], &tables[0]);
    wt_functions_on_cpu(&functions[1], &tables[1]);
    for (int run = 0; run < 2; run++)
        WT_EACH_VALUE (const struct wt_function, function, &functions[run])
            if (!run || !wt_map_find(&functions[0], function->at->key))
                wt_add_change(&diff->functions,
                              wt_change_of(function->at->function,
                                           own_ms(&functions[0], function->at) / units[0],
                                           own_ms(&functions[1], function->at) / units[1]));
    wt_keep_largest(diff->functions, LISTED_FUNCTIONS);
    wt_map_free(&functions[0]);
    wt_map_free(&functions[1]);
}

static GArray *blame_a_unit(const struct wt_culprit_table tables[2], const double units[2], int run)
{
    GArray *blames = wt_find_blame(&tables[run], &tables[!run], units[run] / units[!run]);
    WT_EACH (struct wt_blame, blame, blames) {
        blame->ms /= units[run];
        blame->function.ms /= units[run];
    }
    return blames;
}

static void compare_paths(struct wt_diff *diff, const struct wt_breakdown *const breakdowns[2],
                          const double units[2])
{
    struct wt_culprit_table tables[2];
    for (int run = 0; run < 2; run++)
        tables[run] =
            wt_tabulate(wt_profile_of(breakdowns[run], WT_JUDGED_SPANS | WT_SPANS(LOADING)),
                        &diff->runs[run]->evidence.definitions);
    compare_functions(diff, tables, units);
    diff->shrunk = blame_a_unit(tables, units, 0);
    diff->grown = blame_a_unit(tables, units, 1);
    wt_culprit_table_free(&tables[0]);
    wt_culprit_table_free(&tables[1]);
}

void wt_compare(struct wt_diff *diff, const struct wt_run *const runs[2],
                const struct wt_breakdown *const breakdowns[2])
{
    const struct wt_breakdown *a = breakdowns[0], *b = breakdowns[1];
    double units[2];
    *diff =
        (struct wt_diff){.runs = {runs[0], runs[1]}, .has_kernel = a->has_kernel && b->has_kernel};
    (wt_run_is_frames(runs[0]) ? wt_compare_frames : wt_compare_windows)(diff, breakdowns, units);
    for (uint32_t cause = 0; diff->has_kernel && cause < WT_MAX_CAUSES; cause++)
        wt_add_change(&diff->causes,
                      wt_change_of(wt_cause(cause)->name, a->all.account.ms[cause] / units[0],
                                   b->all.account.ms[cause] / units[1]));
    wt_keep_largest(diff->causes, SIZE_MAX);
    if (a->has_paths && b->has_paths && units[0] > 0 && units[1] > 0)
        compare_paths(diff, breakdowns, units);
}

void wt_diff_free(struct wt_diff *diff)
{
    GArray **arrays[] = {&diff->causes,       &diff->functions,      &diff->grown,
                         &diff->shrunk,       &diff->windows.phases, &diff->frames.finishes,
                         &diff->frames.shared};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        wt_array_free(arrays[i]);
}

bool wt_diff_has_interval(const struct wt_diff *diff)
{
    return isfinite(diff->main.delta + diff->margin);
}

bool wt_diff_is_measurable(const struct wt_diff *diff)
{
    return wt_diff_has_interval(diff) && fabs(diff->main.delta) > diff->margin;
}

struct wt_change wt_diff_judged_by(const struct wt_diff *diff)
{
    const struct wt_change *measures = diff->frames.measures;
    if (!wt_run_is_frames(diff->runs[0]))
        return diff->main;
    return measures[isfinite(measures[WT_MEASURE_P99_MS].delta) ? WT_MEASURE_P99_MS
                                                                : WT_MEASURE_SLOW_MS];
}

struct wt_change wt_diff_regression(const struct wt_diff *diff, double percent)
{
    struct wt_change judged = wt_diff_judged_by(diff), first_token = diff->windows.first_token;
    if (judged.delta > percent / 100 * judged.a &&
        (wt_run_is_frames(diff->runs[0]) || wt_diff_is_measurable(diff)))
        return judged;
    if (diff->windows.first_token_moved && first_token.delta > percent / 100 * first_token.a)
        return first_token;
    return (struct wt_change){0};
}
