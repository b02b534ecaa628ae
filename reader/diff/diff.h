/* `wtrace diff`: how run B differs from run A. Both are of one kind. */
#ifndef WT_READER_DIFF_DIFF_H
#define WT_READER_DIFF_DIFF_H

#include "reader/why/division.h"

json_object *wt_diff(struct wt_study *const studies[2], const struct wt_division divisions[2]);
void wt_say_diff(FILE *out, json_object *diff);

/* Puts `check`. Returns -1 after a message if B is worse by more than `percent`, or if the runs
 * hold too little to tell. */
int wt_diff_check(json_object *diff, double percent);

#endif
