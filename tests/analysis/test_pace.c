/* What counts as slow for a stream. */
#include "tests/support/unit.h"

#include "analysis/pace.h"

#define MS 1000000ULL

static const struct wt_threshold twice = {.times_median = 2};

static void add(struct wt_pace *pace, int count, uint64_t ns)
{
    while (count--)
        wt_pace_add(pace, ns);
}

TEST(a_multiple_waits_for_a_median_and_a_length_does_not)
{
    struct wt_pace pace = {0};
    add(&pace, WT_PACE_WARM_UP - 1, 10 * MS);
    assert_int_equal(wt_pace_outlier_ns(&pace, twice), UINT64_MAX);
    assert_int_equal(wt_pace_outlier_ns(&pace, (struct wt_threshold){.ns = 5}), 5);
    add(&pace, 1, 900 * MS);
    assert_int_equal(wt_pace_outlier_ns(&pace, twice), 20 * MS);
}

TEST(the_median_follows_a_change_of_pace)
{
    struct wt_pace pace = {0};
    add(&pace, 1000, 10 * MS);
    add(&pace, WT_PACE_SPANS, 100 * MS);
    assert_int_equal(wt_pace_outlier_ns(&pace, twice), 200 * MS);
    assert_int_equal(wt_pace_hang_ns(&pace), 2000 * MS);
}

TEST(jitter_makes_no_outlier_of_a_tiny_window)
{
    struct wt_pace pace = {0};
    add(&pace, 100, 1000);
    assert_int_equal(wt_pace_outlier_ns(&pace, twice), MS + 1000);
}
