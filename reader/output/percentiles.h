/* A distribution of times in a JSON tree. Each takes a wt_vec of doubles. */
#ifndef WT_READER_OUTPUT_PERCENTILES_H
#define WT_READER_OUTPUT_PERCENTILES_H

#include "reader/output/json.h"

/* Puts p50, p90, p99, max and worst_1_percent, the mean of the largest 1%. Reorders `ms`. */
json_object *wt_put_percentiles(json_object *object, const char *path, struct wt_vec *ms);

/* An array of {from, to, count} for the bins that hold anything, WT_BINS_AN_OCTAVE to an octave. */
json_object *wt_histogram(const struct wt_vec *ms);

#define WT_BINS_AN_OCTAVE 12

#endif
