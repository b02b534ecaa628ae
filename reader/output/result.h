/* What the JSON of every command has. */
#ifndef WT_READER_OUTPUT_RESULT_H
#define WT_READER_OUTPUT_RESULT_H

#include "analysis/account.h"
#include "reader/input/trace.h"
#include "reader/output/json.h"

enum wt_list_format {
    WT_LIST_TEXT,
    WT_LIST_JSON,
    WT_LIST_CSV
};

/* A new object with the keys file, kind, lost, capture and notes. */
json_object *wt_new_result(const struct wt_trace *trace);

/* Puts `causes`: {cause, ms, share}, largest first, without those that took no time. */
void wt_put_causes(json_object *object, const struct wt_account *account);

/* Puts p50, p90, p99, max and worst_1_percent, the mean of the largest 1%. */
void wt_put_percentiles(json_object *object, struct wt_percentiles percentiles);

/* "on_cpu 3.20 ms, lock 0.40 ms", for the largest and those over 2%. */
void wt_print_causes(FILE *out, const struct wt_account *account);

#endif
