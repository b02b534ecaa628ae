/* The routing rules of docs/renderer.md. Rule 5 is in test_workers.c. */
#include "renderer/route.h"
#include "tests/support/unit.h"

/* clang-format off */
#define NOTHING       {ABSENT, ABSENT}
#define COMPILING     {PENDING, ABSENT}
#define MODULE        {READY, ABSENT}
#define BUILDING      {READY, PENDING}
#define PIPELINE_ONLY {ABSENT, READY}
#define COMPLETE      {READY, READY}

#define SPECIALISED         {WTRACE_SPECIALISED, false, false, false}
#define BUILD_SPECIALISED   {WTRACE_SPECIALISED, true, false, false}
#define BUILD_AND_QUEUE     {WTRACE_SPECIALISED, true, true, false}
#define FALL_BACK           {WTRACE_UBERSHADER, false, false, true}
#define BUILD_FALLBACK      {WTRACE_UBERSHADER, true, false, true}
#define STAY_ON_FALLBACK    {WTRACE_UBERSHADER, false, false, false}
#define BUILD_FALLBACK_ONLY {WTRACE_UBERSHADER, true, false, false}

#define ROOM     RESOURCES_READY
#define ROLLOVER RESOURCES_ROLLOVER
#define NO_ROOM  RESOURCES_UNAVAILABLE

static const struct {
    const char *what;
    struct route_facts facts; /* mode, specialised, fallback, resources, supported */
    struct route_choice expected;
} cases[] = {
    {"1: both parts exist",       {HYBRID_ON, COMPLETE, COMPLETE, ROOM, true},      SPECIALISED},
    {"1: and no fallback does",   {HYBRID_ON, COMPLETE, NOTHING, ROOM, true},       SPECIALISED},
    {"1: a module alone",         {HYBRID_ON, MODULE, COMPLETE, ROOM, true},        FALL_BACK},
    {"1: a pipeline on its way",  {HYBRID_ON, BUILDING, COMPLETE, ROOM, true},      FALL_BACK},
    {"1: a pipeline alone",       {HYBRID_ON, PIPELINE_ONLY, COMPLETE, ROOM, true}, FALL_BACK},
    {"2: a whole fallback",       {HYBRID_ON, NOTHING, COMPLETE, ROOM, true},       FALL_BACK},
    {"2: without its metadata",   {HYBRID_ON, NOTHING, PIPELINE_ONLY, ROOM, true},  BUILD_AND_QUEUE},
    {"2: without its pipeline",   {HYBRID_ON, NOTHING, BUILDING, ROOM, true},       BUILD_FALLBACK},
    {"2: without its resources",  {HYBRID_ON, NOTHING, COMPLETE, NO_ROOM, true},    BUILD_SPECIALISED},
    {"2: a state it cannot draw", {HYBRID_ON, NOTHING, COMPLETE, ROOM, false},      BUILD_SPECIALISED},
    {"3: the specialised binding", {HYBRID_ON, MODULE, NOTHING, ROOM, true},        BUILD_SPECIALISED},
    {"3: the fallback's binding", {HYBRID_ON, COMPILING, MODULE, ROOM, true},       BUILD_FALLBACK},
    {"3: both bindings",          {HYBRID_ON, MODULE, MODULE, ROOM, true},          BUILD_SPECIALISED},
    {"3: neither",                {HYBRID_ON, NOTHING, NOTHING, ROOM, true},        BUILD_AND_QUEUE},
    {"3: neither yet",            {HYBRID_ON, COMPILING, COMPILING, ROOM, true},    BUILD_AND_QUEUE},
    {"3: a useless binding",      {HYBRID_ON, NOTHING, MODULE, ROOM, false},        BUILD_SPECIALISED},
    {"4: through a rollover",     {HYBRID_ON, NOTHING, COMPLETE, ROLLOVER, true},   FALL_BACK},
    {"off: ignores a fallback",   {HYBRID_OFF, NOTHING, COMPLETE, ROOM, true},      BUILD_SPECIALISED},
    {"off: queues none",          {HYBRID_OFF, NOTHING, NOTHING, ROOM, true},       BUILD_SPECIALISED},
    {"off: reuses",               {HYBRID_OFF, COMPLETE, NOTHING, ROOM, true},      SPECIALISED},
    {"only: never promotes",      {HYBRID_ONLY, COMPLETE, COMPLETE, ROOM, true},    STAY_ON_FALLBACK},
    {"only: builds on demand",    {HYBRID_ONLY, NOTHING, NOTHING, ROOM, true},      BUILD_FALLBACK_ONLY},
    {"only: a custom state",      {HYBRID_ONLY, NOTHING, COMPLETE, ROOM, false},    BUILD_SPECIALISED},
};
/* clang-format on */

TEST(each_draw_takes_the_route_in_the_table)
{
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct route_choice got = route_choose(cases[i].facts), expected = cases[i].expected;
        if (got.route != expected.route || got.build != expected.build ||
            got.queue_family != expected.queue_family || got.promote != expected.promote)
            fail_msg("rule %s: got route %d, build %d, queue %d, promote %d", cases[i].what,
                     got.route, got.build, got.queue_family, got.promote);
    }
}

TEST(a_steady_fallback_looks_at_promotion_once_in_16_ms)
{
    assert_true(route_is_steady(WTRACE_UBERSHADER, 0));
    assert_true(route_is_steady(WTRACE_UBERSHADER, 15999));
    assert_false(route_is_steady(WTRACE_UBERSHADER, 16000));
    assert_true(route_is_steady(WTRACE_SPECIALISED, 1000000));
}

TEST(room_is_a_free_slot_or_the_oldest_safe_one)
{
    struct slot slots[] = {{11, 30, 0}, {12, 10, 1}, {13, 20, 0}, {0, 0, 0}};
    assert_int_equal(route_find_room(slots, 4, 100), 3);
    assert_int_equal(route_find_room(slots, 3, 100), 2); /* slot 1 is older, but pinned */
    assert_int_equal(route_find_room(slots, 3, 21), 2);
    assert_int_equal(route_find_room(slots, 3, 20), -1); /* recorded commands use the rest */
}

TEST(a_background_build_takes_its_steps_in_order_and_once)
{
    assert_int_equal(route_next_step((struct route_parts)NOTHING), STEP_SHADER);
    assert_int_equal(route_next_step((struct route_parts)PIPELINE_ONLY), STEP_SHADER);
    assert_int_equal(route_next_step((struct route_parts)COMPILING), STEP_NONE);
    assert_int_equal(route_next_step((struct route_parts)MODULE), STEP_PIPELINE);
    assert_int_equal(route_next_step((struct route_parts)BUILDING), STEP_NONE);
    assert_int_equal(route_next_step((struct route_parts)COMPLETE), STEP_NONE);
}
