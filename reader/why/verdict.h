/* Judges a capture. */
#ifndef WT_READER_WHY_VERDICT_H
#define WT_READER_WHY_VERDICT_H

#include "reader/why/division.h"

/* From the rest of `why`, puts `verdict`, `healthy` (null if it cannot be told) and `cause`. */
void wt_put_verdict(json_object *why, const struct wt_division *division);

#endif
