/* The engine's pure decisions: what a tier holds, and what prompt lookup drafts. */
#include "engine/serve/draft.h"
#include "engine/tiers/policy.h"
#include "tests/support/unit.h"

#define USES(n) ((n)*HEAT_OF_USE)

TEST(the_hottest_absent_expert_replaces_the_coldest)
{
    const uint32_t heat[] = {USES(9), USES(2), USES(5), USES(7), USES(20)};
    const size_t slot_of[] = {0, 1, ABSENT, ABSENT, LOADING};
    struct swap swap;
    assert_true(policy_pick(&(struct standing){5, heat, slot_of, NULL}, &swap));
    assert_int_equal(swap.in, 3);
    assert_int_equal(swap.out, 1);
}

TEST(a_small_lead_or_a_single_use_moves_nothing)
{
    const size_t slot_of[] = {0, ABSENT};
    const uint32_t close[] = {USES(20), USES(24)}, once[] = {0, USES(1)};
    struct swap swap;
    assert_false(policy_pick(&(struct standing){2, close, slot_of, NULL}, &swap));
    assert_false(policy_pick(&(struct standing){2, once, slot_of, NULL}, &swap));
}

TEST(a_tier_with_all_or_nothing_has_no_swap)
{
    const uint32_t heat[] = {0, USES(50)};
    const size_t all[] = {0, 1}, none[] = {ABSENT, ABSENT};
    struct swap swap;
    assert_false(policy_pick(&(struct standing){2, heat, all, NULL}, &swap));
    assert_false(policy_pick(&(struct standing){2, heat, none, NULL}, &swap));
}

TEST(ram_gives_up_what_the_top_tier_holds)
{
    const uint32_t heat[] = {USES(50), USES(3), USES(40), USES(2)};
    const size_t slot_of[] = {0, 1, ABSENT, ABSENT}, above[] = {0, ABSENT, 1, ABSENT};
    struct swap swap;
    assert_true(policy_pick(&(struct standing){4, heat, slot_of, above}, &swap));
    assert_int_equal(swap.in, 3);
    assert_int_equal(swap.out, 0);
}

TEST(heat_fades_to_nothing)
{
    uint32_t heat[] = {6400, UINT32_MAX};
    policy_cool(heat, 2);
    assert_int_equal(heat[0], 6300);
    for (int window = 0; window < 2000; window++)
        policy_cool(heat, 2);
    assert_int_equal(heat[0] | heat[1], 0);
}

TEST(tiers_first_fill_evenly_and_wrap_round)
{
    const size_t order[] = {0, 3, 1, 4, 2, 5, 0, 3};
    for (size_t rank = 0; rank < 8; rank++)
        assert_int_equal(policy_first_fill(rank, 2, 3), order[rank]);
}

TEST(lookup_prefers_the_longest_match_and_then_the_latest)
{
    uint32_t longest[16] = {1, 2, 3, 7, 8, 2, 3, 9, 1, 2, 3};
    assert_int_equal(draft_lookup(longest, 11, 2), 2);
    assert_memory_equal(longest + 11, ((uint32_t[]){7, 8}), 8);
    uint32_t latest[16] = {2, 3, 7, 2, 3, 9, 2, 3};
    assert_int_equal(draft_lookup(latest, 8, 5), 3);
    assert_memory_equal(latest + 8, ((uint32_t[]){9, 2, 3}), 12);
}

TEST(lookup_needs_two_tokens_to_match)
{
    uint32_t tokens[8] = {5, 6, 7, 6};
    assert_int_equal(draft_lookup(tokens, 4, 3), 0);
    assert_int_equal(draft_lookup(tokens, 1, 3), 0);
}
