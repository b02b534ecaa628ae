#include "renderer/frame_times.h"
#include "tests/support/unit.h"

TEST(percentiles_are_within_a_thousandth_below_the_sorted_value)
{
    static struct frame_times times;
    for (uint64_t ms = 200; ms > 0; ms--)
        frame_times_add(&times, ms * 1000);
    assert_in_range(frame_times_percentile(&times, 0), 1000, 1000);
    assert_in_range(frame_times_percentile(&times, 50), 101000 - 101, 101000);
    assert_in_range(frame_times_percentile(&times, 99), 199000 - 199, 199000);
    assert_int_equal(frame_times_percentile(&times, 100), 200000);
}

TEST(a_frame_is_slow_from_50_ms_and_may_take_days)
{
    static struct frame_times times;
    frame_times_add(&times, 49999);
    frame_times_add(&times, 50000);
    frame_times_add(&times, UINT64_MAX);
    assert_int_equal(times.frames, 3);
    assert_int_equal(times.slow, 2);
    assert_true(frame_times_percentile(&times, 99) > 4000000000);
}
