#include "reader/why/why.h"

#include <math.h>

#include "reader/why/evidence.h"
#include "reader/why/slow.h"
#include "reader/why/verdict.h"
#include "reader/windows/summary.h"

static json_object *phases(const struct wt_study *study)
{
    const struct wt_window_sums *sums = &study->windows.decode;
    json_object *rows = wt_array();
    for (int phase = 0; phase <= WTRACE_OTHER; phase++) {
        double ms = wt_sums_phase(sums, study->trace, phase);
        if (!(ms > 0))
            continue;
        json_object *row = wt_append_object(rows);
        wt_put_text(row, "phase", wt_phase_names[phase]);
        wt_put_number(row, "ms", ms);
        wt_put_number(row, "share", ms / wt_sums_ms(sums));
    }
    wt_keep_largest(rows, "ms", WT_N_PHASES + 1);
    return rows;
}

static void put_prompts(json_object *why, const struct wt_study *study,
                        const struct wt_division *division)
{
    struct wt_total total = division->prompts;
    if (total.count == 0) /* no span, but the records may know */
        total.ms = total.account.ms[WT_CAUSE_UNEXPLAINED] = wt_sums_ms(&study->windows.prompt);
    /* One request's prompt may be a span, or windows, or a span and then a window. */
    double count = fmax(division->prompt_spans, (double)study->windows.prompted_requests);
    wt_put_number(why, "prompt.count", count);
    wt_put_number(why, "prompt.ms", total.ms);
    wt_put_number(why, "prompt.mean_ms", total.ms / count);
    wt_put(why, "prompt.causes", wt_causes(&total.account));
}

static void put_totals(json_object *why, const struct wt_division *division)
{
    wt_put_flag(why, "kernel", division->has_kernel);
    wt_put_number(why, "wall_ms", division->all.ms);
    wt_put(why, "causes", wt_causes(&division->all.account));
    wt_put_number(why, "count", division->all.count);
    wt_put_number(why, "typical_ms", division->typical_ms);
    wt_put_number(why, "slow_count", division->slow_count);
    wt_put_number(why, "outliers", division->outlier_count);
    wt_put_number(why, "late_ms", division->late_ms);
}

json_object *wt_why(const struct wt_study *study, const struct wt_division *division)
{
    struct wt_scene scene;
    wt_scene_load(&scene, &study->trace->context);
    json_object *why = wt_study_result(study);
    wt_put(why, "verdict", NULL); /* these come first, and are filled in last */
    wt_put(why, "healthy", NULL);
    wt_put(why, "cause", NULL);
    wt_put_text(why, "unit", wt_study_is_frames(study) ? "frame" : "window");
    put_totals(why, division);
    if (wt_study_is_frames(study)) {
        wt_put_count(why, "jobs_run", study->frames.jobs.count);
    } else {
        put_prompts(why, study, division);
        wt_put(why, "phases", phases(study));
        wt_put(why, "by_T", wt_by_size(&study->windows));
    }
    wt_put_evidence(why, study, division, &scene);
    wt_put_slow(why, study, division, &scene);
    wt_put_verdict(why, division);
    wt_scene_free(&scene);
    return why;
}
