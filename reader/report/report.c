#include "reader/report/report.h"

#include <math.h>

#include "reader/diff/diff.h"
#include "reader/frames/summary.h"
#include "reader/report/charts.h"
#include "reader/report/page.h"
#include "reader/why/why.h"
#include "reader/windows/summary.h"

#define LISTED_SLOW 20

struct source {
    const struct wt_trace *traces;
    const struct wt_findings *findings;
    const struct wt_diff *diff;
};

/* Leaves out of a command's JSON what is large and not shown. */
static json_object *without(json_object *object, const char *key)
{
    json_object_object_del(object, key);
    return object;
}

void wt_put_run(json_object *run, const struct wt_trace *trace, const struct wt_findings *findings,
                double room)
{
    wt_put(run, "summary",
           wt_run_is_frames(&trace->run) ? wt_frame_summary(trace)
                                         : wt_window_summary(trace, false));
    wt_put(run, "why",
           without(wt_why_json(trace, findings, (size_t)ceil(sqrt(room) * LISTED_SLOW)), "waits"));
    wt_put_charts(run, findings, room);
}

static void fill(json_object *data, const void *of, double room)
{
    const struct source *source = of;
    int count = source->diff ? 2 : 1;
    json_object *runs = wt_put_array(data, "runs");
    for (int i = 0; i < count; i++)
        wt_put_run(wt_append_object(runs), &source->traces[i], &source->findings[i], room / count);
    if (!source->diff)
        return;
    json_object *diff = wt_diff_json(source->traces, source->diff);
    wt_put_flame(diff, wt_flame_of_diff(source->diff, source->findings,
                                        (size_t)ceil(room * WT_FLAME_NODES)));
    wt_put(data, "diff", diff);
}

void wt_write_report(FILE *out, const struct wt_trace *traces, const struct wt_findings *findings,
                     const struct wt_diff *diff)
{
    wt_write_page(out, fill, &(struct source){traces, findings, diff});
}
