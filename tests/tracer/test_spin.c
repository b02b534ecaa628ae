/* Spins and work, by their x86-64 code. */
#include "tests/support/unit.h"

#include "loader/stacks/spin.h"

#define SPINS(code) wt_is_spin_loop((const uint8_t *)(code), sizeof(code) - 1, 0)

#ifdef __x86_64__
TEST(a_loop_that_only_looks_or_that_pauses_is_a_spin)
{
    assert_true(SPINS("\x8b\x07\x39\xf0\x74\xfa")); /* while (*p == n) */
    assert_true(SPINS("\xf3\x90\xff\xc8\x75\xfa")); /* pause, so many times */
}

TEST(a_search_a_list_and_a_sum_are_work)
{
    assert_false(SPINS("\x48\xff\xc7\x80\x3f\x00\x75\xf8")); /* while (*++p) */
    assert_false(SPINS("\x48\x8b\x3f\x48\x85\xff\x75\xf8")); /* while ((p = p->next)) */
    assert_false(SPINS("\x03\x07\xff\xce\x75\xfa"));         /* do sum += *p; while (--n) */
}
#endif
