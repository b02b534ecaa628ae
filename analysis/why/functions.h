/* A set of stacks with their times, and the one function that explains how it differs from
 * another. */
#ifndef WT_ANALYSIS_WHY_FUNCTIONS_H
#define WT_ANALYSIS_WHY_FUNCTIONS_H

#include "analysis/definitions.h"

struct wt_stack_time {
    double ms;
    struct wt_stack stack;
};

/* Zeroed is empty. */
struct wt_stack_set {
    GArray *stacks;          /* struct wt_stack_time */
    struct wt_map functions; /* the time in each, with what it calls */
};

void wt_stack_set_add(struct wt_stack_set *set, struct wt_stack stack, double ms);
void wt_stack_set_free(struct wt_stack_set *set);

/* The time in a function and in what it calls. `set` may be NULL. */
double wt_time_in(const struct wt_stack_set *set, const struct wt_location *at);

/* A function, by the largest stack through it. */
struct wt_function {
    double ms;
    struct wt_stack stack;
    const struct wt_location *at, *caller; /* either can be NULL */
    double usual_ms;                       /* what it took before, in as many spans */
};

/* The function that added the most to `slow` over `usual`, whose times count `scale` times. Of
 * those on the way to that time it is the innermost that is the program's own, and that is no
 * helper which ordinary spans use too; `everywhere` has their stacks on any thread. */
struct wt_function wt_grown_function(const struct wt_stack_set *slow,
                                     const struct wt_stack_set *usual,
                                     const struct wt_stack_set *everywhere, double scale);

/* Adds each stack's time to its innermost function of the program's own. `functions` holds struct
 * wt_function by the key of its location. */
void wt_sum_own_time(struct wt_map *functions, const struct wt_stack_set *set);

#endif
