/* Compares two profiles by culprit. Culprits are matched by their names, so the profiles may be of
 * different captures. */
#ifndef WT_ANALYSIS_WHY_CULPRITS_H
#define WT_ANALYSIS_WHY_CULPRITS_H

#include "analysis/why/functions.h"
#include "analysis/why/profile.h"

/* The time of culprits that are alike: in one state, thread, object and so on. */
struct wt_culprit_time {
    uint64_t key;
    double ms;
    const struct wt_culprit *culprit; /* the largest of them */
    struct wt_stack_set stacks;       /* whose times add up to `ms`, if there are any */
};

/* A profile, ready to be compared. */
struct wt_culprit_table {
    struct wt_total total;
    struct wt_stack_set stacks; /* of all the rows */
    struct wt_map rows;         /* struct wt_culprit_time */
};

/* Frees the profile. */
struct wt_culprit_table wt_tabulate(struct wt_profile profile,
                                    const struct wt_definitions *definitions);
void wt_culprit_table_free(struct wt_culprit_table *table);

struct wt_blame {
    double ms;
    uint32_t counts_as;
    const struct wt_culprit *culprit; /* NULL in a capture without critical paths */
    struct wt_function function;
};

/* An array of struct wt_blame, largest first: what each culprit of `slow` added to `usual`, whose
 * times count `scale` times. `usual` may be empty. Pacing is left out. */
GArray *wt_find_blame(const struct wt_culprit_table *slow, const struct wt_culprit_table *usual,
                      double scale);

/* How many times the spans of `usual` go into those of `slow`. */
static inline double wt_scale_between(const struct wt_culprit_table *slow,
                                      const struct wt_culprit_table *usual)
{
    return usual->total.count > 0 ? slow->total.count / usual->total.count : 0;
}

/* The first that counts as `cause`; or the first of all, if a frame's events gave it that cause. */
const struct wt_blame *wt_blame_for(const GArray *blames, uint32_t cause);

/* Fills `functions` as wt_sum_own_time() does, with the time on the CPU. */
void wt_functions_on_cpu(struct wt_map *functions, const struct wt_culprit_table *table);

/* The task that a blame is laid on: whoever had the CPU or sent the signal, or the path's last. */
static inline const struct wt_task *wt_blamed_task(const struct wt_culprit *culprit)
{
    return culprit->by ? culprit->by : culprit->task;
}

#endif
