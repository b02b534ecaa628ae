/* The division of a span's time among causes. */
#include "tests/support/unit.h"

#include "analysis/account.h"

#define MS 1000000ULL
#define SELF(state) span.usage.self_ns[WT_CAUSE_##state]
#define HELD(state) span.usage.held_ns[WT_CAUSE_##state]
#define DECLARED(what) span.declared_us[WTRACE_DECLARED_##what]
#define EXPECT(cause, want) \
    assert_float_equal((float)wt_account_span(&span, 16).ms[WT_CAUSE_##cause], want, 1e-3F)

static struct wt_ctx_span span_of(uint16_t kind, uint64_t ms)
{
    return (struct wt_ctx_span){.kind = kind, .flags = WT_SPAN_HAS_USAGE, .end_ns = ms * MS};
}

TEST(what_the_kernel_did_not_see_is_unexplained)
{
    struct wt_ctx_span span = span_of(WT_SPAN_WINDOW, 100);
    SELF(ON_CPU) = 30 * MS;
    SELF(CPU_THROTTLED) = 61 * MS;
    EXPECT(CPU_THROTTLED, 61);
    EXPECT(UNEXPLAINED, 9);
}

TEST(a_wait_for_workers_goes_to_what_held_them_up)
{
    struct wt_ctx_span span = span_of(WT_SPAN_WINDOW, 100);
    SELF(WAIT) = 100 * MS;
    HELD(ON_CPU) = 50 * MS;
    HELD(DISK) = 150 * MS;
    HELD(WAIT) = 900 * MS;
    EXPECT(DISK, 75);
    EXPECT(ON_CPU, 25);
    EXPECT(LOCK, 0);
}

TEST(a_wait_that_no_worker_covers_and_a_mutex_are_locks)
{
    struct wt_ctx_span span = span_of(WT_SPAN_WINDOW, 100);
    SELF(WAIT) = 60 * MS;
    SELF(LOCK) = 40 * MS;
    HELD(ON_CPU) = 10 * MS;
    EXPECT(LOCK, 90);
}

TEST(a_compile_wait_is_counted_once)
{
    struct wt_ctx_span span = span_of(WT_SPAN_FRAME, 60);
    SELF(ON_CPU) = 10 * MS;
    SELF(WAIT) = HELD(ON_CPU) = 50 * MS;
    DECLARED(QUEUE) = 11000;
    DECLARED(COMPILE) = 38000;
    EXPECT(SHADER_COMPILE, 38);
    EXPECT(COMPILE_QUEUE, 11);
    EXPECT(ON_CPU, 11);
}

TEST(a_throttled_compile_is_the_quotas_fault)
{
    struct wt_ctx_span span = span_of(WT_SPAN_FRAME, 110);
    SELF(ON_CPU) = HELD(ON_CPU) = 10 * MS;
    SELF(WAIT) = 100 * MS;
    HELD(CPU_THROTTLED) = 90 * MS;
    DECLARED(COMPILE) = 100000;
    EXPECT(CPU_THROTTLED, 90);
    EXPECT(SHADER_COMPILE, 10);
    EXPECT(ON_CPU, 10);
}

TEST(a_compiles_minor_faults_are_its_own_and_major_ones_are_not)
{
    struct wt_ctx_span span = span_of(WT_SPAN_FRAME, 100);
    SELF(WAIT) = 100 * MS;
    HELD(ON_CPU) = HELD(PAGE_FAULT) = 50 * MS;
    DECLARED(COMPILE) = 100000;
    EXPECT(SHADER_COMPILE, 100);
    span.usage.major_faults = 1;
    EXPECT(PAGE_FAULT, 50);
}

TEST(a_fence_that_spins_is_gpu_wait)
{
    struct wt_ctx_span span = span_of(WT_SPAN_FRAME, 16);
    SELF(ON_CPU) = 16 * MS;
    DECLARED(GPU) = 12000;
    EXPECT(GPU_WAIT, 12);
}

TEST(a_frames_sleep_is_pacing_unless_it_made_the_frame_late)
{
    struct wt_ctx_span span = span_of(WT_SPAN_FRAME, 16);
    SELF(ON_CPU) = 4 * MS;
    SELF(SLEEP) = 12 * MS;
    EXPECT(PACING, 12);
    span.end_ns += 50 * MS;
    SELF(SLEEP) += 50 * MS;
    EXPECT(SLEEP, 50);
    span.kind = WT_SPAN_WINDOW;
    EXPECT(SLEEP, 62);
}

TEST(causes_add_up_to_the_wall_time_for_any_span)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct wt_ctx_span span;
        for (size_t at = 0; at < offsetof(struct wt_ctx_span, n_parts); at += sizeof seed) {
            uint64_t word = next_random(&seed) >> next_random(&seed) % 64;
            memcpy((char *)&span + at, &word, sizeof word);
        }
        span.kind = (uint16_t)(1 + round % 3);
        struct wt_account account = wt_account_span(&span, 16);
        double wall = span.end_ns > span.start_ns ? (double)(span.end_ns - span.start_ns) / 1e6 : 0;
        double sum = 0;
        for (int cause = 0; cause < WT_MAX_CAUSES; cause++) {
            assert_true(account.ms[cause] >= 0);
            sum += account.ms[cause];
        }
        assert_true(sum >= wall * (1 - 1e-9) && sum <= wall * (1 + 1e-9));
    }
}
