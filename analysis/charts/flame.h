/* Two sets of critical paths as one tree of stacks, for a flame graph that shows what grew. */
#ifndef WT_ANALYSIS_CHARTS_FLAME_H
#define WT_ANALYSIS_CHARTS_FLAME_H

#include "analysis/diff/diff.h"
#include "analysis/why/findings.h"

/* Below the root come processes, threads, functions, and for time off the CPU its cause. */
struct wt_flame_node {
    double ms[2]; /* for one span or token, before and after */
    uint64_t key; /* the same in any capture */
    size_t index, parent;
    char *name;
    const struct wt_location *at; /* of a function */
    bool has_grown;
    bool is_blamed; /* it is the function that the first culprit names */
};

struct wt_flame {
    GArray *nodes; /* struct wt_flame_node: the root first, and each after its parent */
    double counts[2];
    size_t left_out; /* nodes that were too small */
};

/* The ordinary spans, and the slow ones of the main finding. Without any, the second set is empty.
 */
struct wt_flame wt_flame_of_run(const struct wt_findings *findings, size_t most_nodes);

/* Run A and run B. */
struct wt_flame wt_flame_of_diff(const struct wt_diff *diff, const struct wt_findings findings[2],
                                 size_t most_nodes);

void wt_flame_free(struct wt_flame *flame);

#endif
