#include "reader/diff/diff.h"

#include <string.h>

#include "reader/base/message.h"
#include "reader/diff/pair.h"
#include "reader/output/say.h"

json_object *wt_diff(struct wt_study *const studies[2], const struct wt_division divisions[2])
{
    struct wt_pair pair = {{studies[0], studies[1]},
                           {&divisions[0], &divisions[1]},
                           {wt_summary(studies[0]), wt_summary(studies[1])}};
    json_object *diff = wt_object();
    wt_put_text(diff, "kind", wt_get_text(pair.summary[0], "kind"));
    wt_put(diff, "verdict", NULL);
    wt_put(diff, "measurable", NULL);
    wt_put(diff, "warnings", wt_array());
    wt_put(diff, "a", wt_study_result(studies[0]));
    wt_put(diff, "b", wt_study_result(studies[1]));
    (wt_study_is_frames(studies[0]) ? wt_compare_frames : wt_compare_windows)(diff, &pair);
    wt_warn_if(diff, wt_get_flag(diff, "a.lost") || wt_get_flag(diff, "b.lost"),
               "The captures lost {kind}: {a.lost} in A and {b.lost} in B.");
    json_object_put(pair.summary[0]);
    json_object_put(pair.summary[1]);
    return diff;
}

int wt_diff_check(json_object *diff, double percent)
{
    const char *measure = wt_get_text(diff, "judged_by");
    json_object *change = wt_get(diff, measure);
    int has_interval = !strcmp(wt_get_text(diff, "kind"), "windows");
    int untold = has_interval && !wt_get(diff, "measurable");
    double a = wt_get_number(change, "a"), delta = wt_get_number(change, "delta");
    int worse = delta > percent / 100 * a && (!has_interval || wt_get_flag(diff, "measurable"));
    wt_put_number(diff, "check.fail_above", percent);
    wt_put_flag(diff, "check.passed", !worse && !untold);
    if (untold)
        return wt_fail("--fail-above cannot judge: a run has too few windows that emit tokens");
    if (worse)
        return wt_fail("B is worse by more than %g%%: %s went from %.4g to %.4g", percent, measure,
                       a, a + delta);
    return 0;
}

static void say_changes(FILE *out, const char *title, json_object *rows)
{
    static const struct wt_column columns[] = {
        {"<", "{name}"},        {"A", "{a:n}"},           {"B", "{b:n}"},
        {"B - A", "{delta:+}"}, {"of A", "{change:%?-}"}, {0},
    };
    wt_say_table(out, title, rows, columns, 20);
}

static void say_moved_counters(FILE *out, json_object *counters)
{
    json_object *moved = wt_array();
    for (size_t i = 0; i < wt_length(counters); i++)
        if (wt_get_flag(json_object_array_get_idx(counters, i), "moved"))
            wt_append(moved, json_object_get(json_object_array_get_idx(counters, i)));
    say_changes(out, "Counters that moved, a window", moved);
    json_object_put(moved);
}

static void say_windows(FILE *out, json_object *diff)
{
    static const struct wt_column sizes[] = {
        {"T", "{T}"},
        {"windows", "{a.windows?0} / {b.windows?0}"},
        {"ms/window", "{a.ms_per_window:f?-} / {b.ms_per_window:f?-}"},
        {"acceptance", "{a.acceptance:%?-} / {b.acceptance:%?-}"},
        {"ms/token", "{a.ms_per_token:f?-} / {b.ms_per_token:f?-}"},
        {0},
    };
    wt_say(out, wt_get(diff, "ms_per_token"),
           "\nms a token: {a:f} → {b:f}, {delta:+} (95% interval {ci95.0:+} to {ci95.1:+})\n");
    wt_say(out, diff,
           "  from the cost of a window: {split.cost:+} ({ms_per_window.a:f} → {ms_per_window.b:f} "
           "ms)\n  from acceptance: {split.acceptance:+} ({tokens_per_window.a:2} → "
           "{tokens_per_window.b:2} tokens a window)\n");
    say_changes(out, "By part, ms a token", wt_get(diff, "parts"));
    say_changes(out, "By phase, ms a token", wt_get(diff, "phases"));
    say_changes(out, "By cause, ms a token", wt_get(diff, "causes"));
    say_moved_counters(out, wt_get(diff, "counters"));
    wt_say_table(out, "By window size, A / B", wt_get(diff, "by_T"), sizes, 20);
}

static void say_frames(FILE *out, json_object *diff)
{
    static const struct wt_column shaders[] = {
        {"<hash", "{hash}"}, {"<stage", "{stage}"}, {"compile ms in B", "{compile_us:ms}"}, {0}};
    if (wt_get(diff, "mean_ms.ci95"))
        wt_say(out, wt_get(diff, "mean_ms"),
               "\nms a frame: {a:f} → {b:f}, {delta:+} (95% interval {ci95.0:+} to {ci95.1:+})\n");
    say_changes(out, "Frames and compiles", wt_get(diff, "measures"));
    say_changes(out, "By cause, ms a frame", wt_get(diff, "causes"));
    say_changes(out, "Fence wait in slow frames by finish reason, ms", wt_get(diff, "finishes"));
    wt_say_table(out, "Shaders compiled in both runs", wt_get(diff, "compiled_in_both"), shaders,
                 10);
}

void wt_say_diff(FILE *out, json_object *diff)
{
    wt_say(out, diff, "{verdict}\n");
    wt_say_each(out, wt_get(diff, "warnings"), "Warning: {}\n", SIZE_MAX);
    wt_say(out, diff, "\nA: {a.file}\nB: {b.file}\n");
    (wt_get(diff, "ms_per_token") ? say_windows : say_frames)(out, diff);
}
