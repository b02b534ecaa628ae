/* Steps and drifts in noisy lengths. */
#include "tests/support/unit.h"

#include "analysis/why/trend.h"

#define COUNT 600

static struct wt_trend trend_of(uint64_t seed, size_t from, size_t until, double slope)
{
    double lengths[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t r = next_random(&seed);
        double noise = (double)(r % 100) / 100 + ((r >> 32) % 40 == 0 ? 50.0 : 0.0);
        lengths[i] = 10 + noise + (i >= from && i < until ? 5 : 0) + slope * (double)i;
    }
    return wt_find_trend(lengths, COUNT);
}

TEST(spikes_are_no_trend_a_step_has_its_edges_and_a_drift_has_none)
{
    for (uint64_t seed = 1; seed <= 50; seed++) {
        assert_int_equal(trend_of(seed, 0, 0, 0).kind, WT_TREND_NONE);
        assert_int_equal(trend_of(seed, 0, 0, 0.01).kind, WT_TREND_DRIFT);
        struct wt_trend step = trend_of(seed, 100 + 3 * seed, 400 + seed, 0);
        assert_int_equal(step.kind, WT_TREND_STEP);
        assert_in_range(step.from, 97 + 3 * seed, 100 + 3 * seed);
        assert_in_range(step.until, 400 + seed, 403 + seed);
    }
}
