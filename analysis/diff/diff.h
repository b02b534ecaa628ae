/* How run B differs from run A. Both are of one kind, and arrays of two are for A and B. */
#ifndef WT_ANALYSIS_DIFF_DIFF_H
#define WT_ANALYSIS_DIFF_DIFF_H

#include "analysis/why/breakdown.h"
#include "analysis/why/culprits.h"

struct wt_change {
    double size;      /* of the delta */
    const char *name; /* NULL for a finish reason without one */
    double a, b, delta;
    uint64_t number; /* of a finish reason */
};

enum wt_window_part {
    WT_PART_VERIFY,
    WT_PART_BOUNDARY,
    WT_PART_OTHER,
    WT_N_PARTS
};

/* Enum, key and label. */
#define WT_FRAME_MEASURES(X)                                       \
    X(SLOW_FRAMES, "slow_frames", "slow frames")                   \
    X(SLOW_MS, "slow_ms", "ms in slow frames")                     \
    X(ALL_FRAMES, "all_frames", "all frames")                      \
    X(MEAN_MS, "mean_ms", "mean frame ms")                         \
    X(P50_MS, "p50_ms", "p50 frame ms")                            \
    X(P90_MS, "p90_ms", "p90 frame ms")                            \
    X(P99_MS, "p99_ms", "p99 frame ms")                            \
    X(MAX_MS, "max_ms", "longest frame ms")                        \
    X(LOW_FPS, "low_1_percent_fps", "1% low fps")                  \
    X(REQUIRED, "required_compiles", "required compiles")          \
    X(QUEUE_WAIT_MS, "queue_wait_ms", "their queue wait ms")       \
    X(COMPILE_MS, "compile_ms", "their compilation ms")            \
    X(CALLER_WAIT_MS, "caller_wait_ms", "their caller wait ms")    \
    X(OVERLAP_MS, "overlap_ms", "their overlap ms")                \
    X(SPECULATIVE, "speculative_compiles", "speculative compiles") \
    X(WARM_MODULES, "warm_modules", "warm modules")                \
    X(PIPELINE_MS, "pipeline_creation_ms", "pipeline creation ms")

#define WT_MEASURE_ENUM_(NAME, ...) WT_MEASURE_##NAME,
enum wt_frame_measure {
    WT_FRAME_MEASURES(WT_MEASURE_ENUM_) WT_N_MEASURES
};

/* Times are ms a token, and counters are for a window. Prompt windows are in `first_token` alone.
 */
struct wt_window_diff {
    struct wt_change ms_per_window, tokens_per_window, tokens, disk_bytes;
    struct wt_change first_token;  /* the mean ms of a prompt */
    bool first_token_moved;        /* by enough to be felt */
    double by_cost, by_acceptance; /* the two parts of the change in ms a token */
    struct wt_change parts[WT_N_PARTS], counters[WT_N_COUNTS];
    GArray *phases;   /* struct wt_change */
    bool is_one_cold; /* one run had a cold page cache, and the other a warm one */
};

struct wt_shared_shader {
    double compile_us;
    const struct wt_shader *in_b;
};

struct wt_frame_diff {
    struct wt_change measures[WT_N_MEASURES], shaders;
    GArray *finishes; /* struct wt_change: ms of fence wait */
    GArray *shared;   /* struct wt_shared_shader: the costliest that both runs compiled */
    uint64_t shared_count;
    bool is_one_cold; /* the same of the shader cache */
};

/* It refers to the runs. Lists are largest first, and in ms a token or a frame. */
struct wt_diff {
    const struct wt_run *runs[2];
    bool has_kernel;       /* both have */
    struct wt_change main; /* ms a token, or the mean frame */
    double margin;         /* half its 95% interval; NaN if a run is too short */
    bool is_unequal_work;
    GArray *causes, *functions; /* struct wt_change */
    GArray *grown, *shrunk;     /* struct wt_blame: culprits with more time in B, and in A */
    struct wt_window_diff windows;
    struct wt_frame_diff frames;
};

void wt_compare(struct wt_diff *diff, const struct wt_run *const runs[2],
                const struct wt_breakdown *const breakdowns[2]);
void wt_diff_free(struct wt_diff *diff);

/* Whether there is an interval, and whether it leaves out 0. */
bool wt_diff_has_interval(const struct wt_diff *diff);
bool wt_diff_is_measurable(const struct wt_diff *diff);

/* What --fail-above goes by. */
struct wt_change wt_diff_judged_by(const struct wt_diff *diff);

/* The change by which B is worse by more than `percent`; its name is NULL if there is none. */
struct wt_change wt_diff_regression(const struct wt_diff *diff, double percent);

struct wt_change wt_change_of(const char *name, double a, double b);

/* False if neither run has anything. */
bool wt_change_exists(const struct wt_change *change);

/* Whether its two sides are further apart than `tolerance`, a fraction of the larger. */
bool wt_is_unequal(struct wt_change change, double tolerance);

#define WT_COUNTER_MOVED 0.02

#endif
