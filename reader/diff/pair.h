/* What the comparisons of windows and of frames share. Arrays of two are for A and B. */
#ifndef WT_READER_DIFF_PAIR_H
#define WT_READER_DIFF_PAIR_H

#include "reader/why/division.h"

struct wt_pair {
    struct wt_study *study[2];
    const struct wt_division *division[2];
    json_object *summary[2];
};

/* Puts a, b, delta = b - a, and change = delta / a. Returns `object`. */
json_object *wt_put_change(json_object *object, double a, double b);

/* Appends {name, a, b, delta, change}, unless neither run has anything; then returns NULL. */
json_object *wt_append_change(json_object *rows, const char *name, double a, double b);

/* Puts `ci95` into a change, and returns whether it leaves out 0; -1 if the margin is NaN. */
int wt_put_interval(json_object *change, double margin);

/* Rows by cause, in ms for each of `units`; none unless both runs have kernel causes. */
json_object *wt_cause_changes(const struct wt_pair *pair, const double units[2]);

/* Sorts rows by the size of their delta. */
void wt_sort_changes(json_object *rows);

void wt_warn_if(json_object *diff, int holds, const char *template);

/* Whether two amounts of work are further apart than `tolerance`, a fraction of the larger. */
int wt_unequal(double a, double b, double tolerance);

void wt_compare_windows(json_object *diff, const struct wt_pair *pair);
void wt_compare_frames(json_object *diff, const struct wt_pair *pair);

#endif
