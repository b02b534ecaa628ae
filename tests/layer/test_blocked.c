#include "tests/support/unit.h"
#include "usdt/layer/blocked.h"

TEST(only_a_wait_that_vsync_can_explain_is_pacing)
{
    assert_true(blocked_is_pacing(true, 16667));
    assert_true(blocked_is_pacing(true, 41667)); /* 24 Hz */
    assert_false(blocked_is_pacing(true, 50000));
    assert_false(blocked_is_pacing(false, 16667));
}
