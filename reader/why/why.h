/* `wtrace why`: a verdict, the causes over the whole capture, the evidence and each outlier. */
#ifndef WT_READER_WHY_WHY_H
#define WT_READER_WHY_WHY_H

#include "reader/why/division.h"

json_object *wt_why(const struct wt_study *study, const struct wt_division *division);
void wt_say_why(FILE *out, json_object *why);

#endif
