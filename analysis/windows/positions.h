/* How the cost of one token depends on its position in the context. */
#ifndef WT_ANALYSIS_WINDOWS_POSITIONS_H
#define WT_ANALYSIS_WINDOWS_POSITIONS_H

#include "analysis/base/array.h"

#define WT_POSITION_BINS 96 /* four to an octave */
#define WT_POSITION_SAMPLE 63

/* Zeroed is empty. */
struct wt_positions {
    struct wt_position_bin {
        uint64_t count;
        double pos, ms[WT_POSITION_SAMPLE]; /* the sum, and a random sample */
    } bins[WT_POSITION_BINS];
    uint64_t random;
    double least, most;
};

void wt_positions_add(struct wt_positions *positions, int64_t pos, double ms);

/* A straight line, between the least and the most position that there were. */
struct wt_cost_line {
    double from_pos, to_pos, from_ms, to_ms;
};

/* Zeros unless the cost rises along one. */
struct wt_cost_line wt_fit_positions(const struct wt_positions *positions);

static inline double wt_cost_at(struct wt_cost_line line, double pos)
{
    return line.from_ms +
           (line.to_ms - line.from_ms) * (pos - line.from_pos) / (line.to_pos - line.from_pos);
}

#endif
