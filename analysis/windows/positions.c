#include "analysis/windows/positions.h"

#include <math.h>
#include <string.h>

#include "analysis/base/quantile.h"
#include "analysis/base/random.h"

#define LEAST_IN_BIN 5
#define LEAST_BINS 3
#define LEAST_EXPLAINED 0.8
#define LEAST_RATIO 1.15

void wt_positions_add(struct wt_positions *positions, int64_t pos, double ms)
{
    if (pos <= 0)
        return;
    int octave = 63 - __builtin_clzll((uint64_t)pos);
    size_t index = 4 * (size_t)octave + (octave < 2 ? 0 : (size_t)pos >> (octave - 2) & 3);
    struct wt_position_bin *bin = &positions->bins[MIN(index, WT_POSITION_BINS - 1)];
    size_t slot = bin->count < WT_POSITION_SAMPLE ? bin->count
                                                  : wt_random_below(&positions->random, bin->count);
    if (slot < WT_POSITION_SAMPLE)
        bin->ms[slot] = ms;
    bin->count++;
    bin->pos += (double)pos;
    positions->least =
        positions->least > 0 && positions->least < (double)pos ? positions->least : (double)pos;
    positions->most = MAX(positions->most, (double)pos);
}

struct wt_cost_line wt_fit_positions(const struct wt_positions *positions)
{
    double n = 0, sx = 0, sy = 0, sxx = 0, sxy = 0, syy = 0, least_ms = INFINITY;
    int bins = 0;
    for (size_t i = 0; i < WT_POSITION_BINS; i++) {
        struct wt_position_bin bin = positions->bins[i];
        if (bin.count < LEAST_IN_BIN)
            continue;
        double weight = (double)bin.count, x = bin.pos / weight,
               y = wt_quantile(bin.ms, MIN(bin.count, WT_POSITION_SAMPLE), 0.5);
        n += weight, sx += weight * x, sy += weight * y;
        sxx += weight * x * x, sxy += weight * x * y, syy += weight * y * y;
        least_ms = fmin(least_ms, y);
        bins++;
    }
    double xy = sxy - sx * sy / n, xx = sxx - sx * sx / n, yy = syy - sy * sy / n, slope = xy / xx;
    struct wt_cost_line line = {positions->least, positions->most,
                                fmax(sy / n + slope * (positions->least - sx / n), least_ms),
                                sy / n + slope * (positions->most - sx / n)};
    bool fits = bins >= LEAST_BINS && xy * xy >= LEAST_EXPLAINED * xx * yy &&
                line.to_ms >= LEAST_RATIO * line.from_ms;
    return fits ? line : (struct wt_cost_line){0};
}
