/* Lasting slowdowns, as they are noticed while a loop runs. */
#include "tests/support/unit.h"

#include "analysis/slowdown.h"
#include "format/units.h"

struct loop {
    struct wt_slowdown slowdown;
    uint64_t now_ns, found_ns;
    int found;
};

static void run(struct loop *loop, uint64_t count, uint64_t ms, uint32_t tokens)
{
    for (; count; count--, loop->now_ns += ms * WT_MS) {
        uint64_t found_ns = wt_slowdown_add(&loop->slowdown, loop->now_ns, ms * WT_MS, tokens);
        loop->found += found_ns != 0;
        loop->found_ns = found_ns ? found_ns : loop->found_ns;
    }
}

TEST(a_step_is_found_once_with_its_start)
{
    struct loop loop = {0};
    run(&loop, 10000, 10, 1);
    run(&loop, 10000, 20, 1);
    assert_int_equal(loop.found, 1);
    assert_int_equal(loop.found_ns, 100 * WT_SECOND);
}

TEST(one_freeze_and_a_change_of_batch_are_no_slowdown)
{
    struct loop loop = {0};
    run(&loop, 1000, 10, 4);
    run(&loop, 1, 20000, 4);
    run(&loop, 1000, 10, 4);
    run(&loop, 1000, 8, 1);
    run(&loop, 1000, 20, 8);
    assert_int_equal(loop.found, 0);
}
