#include "reader/diff/pair.h"

#include <math.h>

#include "reader/output/say.h"

json_object *wt_put_change(json_object *object, double a, double b)
{
    double delta = fabs(b - a) <= 1e-12 * fabs(a) ? 0 : b - a; /* less is rounding */
    wt_put_number(object, "a", a);
    wt_put_number(object, "b", b);
    wt_put_number(object, "delta", delta);
    wt_put_number(object, "change", delta / a);
    return object;
}

json_object *wt_append_change(json_object *rows, const char *name, double a, double b)
{
    if (!(fabs(a) >= 5e-5) && !(fabs(b) >= 5e-5))
        return NULL;
    json_object *row = wt_append_object(rows);
    wt_put_text(row, "name", name);
    return wt_put_change(row, a, b);
}

int wt_put_interval(json_object *change, double margin)
{
    double delta = wt_get_number(change, "delta");
    json_object *interval = wt_put(change, "ci95", isfinite(delta + margin) ? wt_array() : NULL);
    if (!interval)
        return -1;
    wt_append(interval, wt_number(delta - margin));
    wt_append(interval, wt_number(delta + margin));
    return fabs(delta) > margin;
}

json_object *wt_cause_changes(const struct wt_pair *pair, const double units[2])
{
    json_object *rows = wt_array();
    const struct wt_division *a = pair->division[0], *b = pair->division[1];
    for (enum wt_cause cause = 0; a->has_kernel && b->has_kernel && cause < WT_N_CAUSES; cause++)
        wt_append_change(rows, wt_cause_name(cause), a->decode.account.ms[cause] / units[0],
                         b->decode.account.ms[cause] / units[1]);
    wt_sort_changes(rows);
    return rows;
}

void wt_sort_changes(json_object *rows)
{
    for (size_t i = 0; i < wt_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        wt_put_number(row, "size", fabs(wt_get_number(row, "delta")));
    }
    wt_keep_largest(rows, "size", wt_length(rows) + 1);
}

void wt_warn_if(json_object *diff, int holds, const char *template)
{
    if (holds)
        wt_append(wt_get(diff, "warnings"), wt_sentence(diff, template));
}

int wt_unequal(double a, double b, double tolerance)
{
    return fabs(a - b) > tolerance * fmax(a, b);
}
