/* All that `wtrace why` finds in a run. The verdict, the JSON and the page are made from this. */
#ifndef WT_ANALYSIS_WHY_FINDINGS_H
#define WT_ANALYSIS_WHY_FINDINGS_H

#include "analysis/why/resources.h"
#include "analysis/why/serving.h"
#include "analysis/why/slow.h"

/* What the run's user felt. */
enum wt_shape {
    WT_SHAPE_EMPTY,
    WT_SHAPE_SMOOTH,  /* nothing */
    WT_SHAPE_UNKNOWN, /* nothing in the lengths, and most of the time is unexplained */
    WT_SHAPE_STEADY,  /* evenly held up by a problem */
    WT_SHAPE_CRAWL,   /* evenly slow from work: over the budget, or in another process */
    WT_SHAPE_STALLS,
    WT_SHAPE_FREEZE, /* one stall */
    WT_SHAPE_UNEVEN,
    WT_SHAPE_STEP,
    WT_SHAPE_DRIFT,
    WT_SHAPE_RANGE /* the time that was asked for is slower than the rest */
};

/* Why a run in which nothing shows cannot be called healthy. */
enum wt_blindness {
    WT_SEES_ENOUGH,
    WT_BLIND_NO_CONTEXT,
    WT_BLIND_NO_KERNEL,
    WT_BLIND_LOSS,
    WT_BLIND_GAPS,
    WT_BLIND_UNWATCHED,
    WT_BLIND_TOO_SHORT
};

enum wt_health {
    WT_HEALTH_UNKNOWN,
    WT_HEALTHY,
    WT_UNHEALTHY
};

enum wt_beat {
    WT_BEAT_NONE,
    WT_BEAT_BUDGET,
    WT_BEAT_DISPLAY,
    WT_BEAT_LIMITER
};

/* One thing that went wrong, and what is to blame. */
struct wt_finding {
    enum wt_shape shape;
    uint32_t cause;
    double cost_ms, cause_ms;     /* the time that it is about, and the cause's part of that */
    double usual_ms, slow_ms;     /* of a comparison: the mean span on each side */
    double period_ms;             /* of stalls that recur evenly, or 0 */
    const char *zone;             /* that has most of the cost, or NULL */
    GArray *blames;               /* struct wt_blame */
    const struct wt_blame *blame; /* the main one for `cause`, or NULL */
    const struct wt_slow *slow;   /* the longest span with that cause, or NULL */
};

struct wt_hang {
    double reported_s;
    const struct wt_ctx_hang *is;
    bool ended;
    double open_ms; /* from its start to the capture's end; NaN if it ended */
    struct wt_stack stack;
};

/* Refers to the run, which must outlast it, and to itself, so it cannot be copied. */
struct wt_findings {
    const struct wt_run *run;
    struct wt_breakdown breakdown;
    struct wt_total judged; /* without prompts or loading */
    struct wt_resources resources;
    GArray *slow;      /* struct wt_slow */
    GArray *waits;     /* struct wt_place */
    GArray *hangs;     /* struct wt_hang, latest first */
    GArray *zones;     /* struct wt_zone_time */
    GArray *functions; /* struct wt_function: the most time on the CPU */
    enum wt_beat beat;
    uint32_t unwatched; /* a set of basic states */

    enum wt_health health;
    enum wt_blindness blindness;
    struct wt_finding main;
    const struct wt_hang *hung;  /* a span that never ended, or NULL */
    const struct wt_hang *pause; /* the same, if it waits only for input */
    const struct wt_slow *stall; /* the longest, if `main` does not cover it; or NULL */
    uint32_t also;               /* a steady problem beside `main`, or WT_NO_CAUSE */
    uint32_t prompt_cause;       /* a problem that held the prompts up, or WT_NO_CAUSE */
    struct wt_serving serving;
};

void wt_find_why(struct wt_findings *findings, const struct wt_run *run);
void wt_findings_free(struct wt_findings *findings);

static inline bool wt_is_trouble(enum wt_shape shape)
{
    return shape > WT_SHAPE_UNKNOWN;
}

static inline bool wt_is_trend(enum wt_shape shape)
{
    return shape == WT_SHAPE_STEP || shape == WT_SHAPE_DRIFT;
}

/* The finding that one slow span is by itself. */
struct wt_finding wt_finding_of_stall(const struct wt_slow *slow);

/* Why there was no CPU, if that is the finding's cause. */
struct wt_cpu_shortage wt_finding_cpu_shortage(const struct wt_findings *findings,
                                               const struct wt_finding *finding);

/* Whether shaders have a part in it, even one that the cause's name does not show. */
bool wt_blames_shaders(const struct wt_findings *findings, const struct wt_finding *finding);

/* Whether it read prompts without trouble, and decoded nothing, as for embeddings. */
bool wt_has_only_smooth_prompts(const struct wt_findings *findings);

#endif
