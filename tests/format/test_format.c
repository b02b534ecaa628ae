/* The formats' arithmetic and text, against the C library's. */
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/ms.h"
#include "format/names.h"
#include "format/rows.h"

static void expect_ms(uint64_t ns, uint64_t clamped)
{
    double want = (double)clamped / 1e6;
    uint64_t bits = wt_ms_bits(ns);
    assert_memory_equal(&bits, &want, sizeof want);
}

TEST(integer_milliseconds_equal_the_division_at_the_edges)
{
    const uint64_t most = (1ULL << 53) - 1;
    for (uint64_t ns = 0; ns < 70000; ns++)
        expect_ms(ns, ns);
    for (int shift = 2; shift < 53; shift++)
        for (uint64_t near = 0; near < 5; near++) {
            uint64_t power = (1ULL << shift) + near - 2,
                     exact = (15625ULL << shift % 39) + near - 2;
            expect_ms(power, power);
            expect_ms(exact, exact);
        }
    expect_ms(most, most);
    expect_ms(most + 1, most);
    expect_ms(INT64_MAX, most);
    expect_ms((uint64_t)INT64_MIN, 0);
    expect_ms(UINT64_MAX, 0);
}

TEST(integer_milliseconds_equal_the_division_on_a_million_values)
{
    uint64_t seed = 2;
    for (int i = 0; i < 1000000; i++) {
        uint64_t ns = next_random(&seed) >> (11 + i % 53);
        expect_ms(ns, ns);
    }
}

TEST(an_event_row_is_what_printf_makes)
{
    uint64_t seed = 3, v[9];
    for (int round = 0; round < 50000; round++) {
        for (size_t i = 0; i < 9; i++)
            v[i] = round ? next_random(&seed) >> next_random(&seed) % 64 : UINT64_MAX;
        struct wtrace_event_data event = {
            (uint16_t)v[0], (uint16_t)v[1], (uint32_t)v[2], v[1], v[2], v[3],
            v[4],           v[5],           v[6],           v[7], v[8]};
        char got[WT_ROW_MAX], want[WT_ROW_MAX];
        *wt_put_event_row(got, v[0], &event) = '\0';
        snprintf(want, sizeof want,
                 "%u,%" PRIu64 ",%u,%" PRIu64 ",%u,%016" PRIx64 ",%016" PRIx64 ",%" PRIu64
                 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n",
                 event.type, v[0], event.draw, v[1], event.route, v[2], v[3], v[4], v[5], v[6],
                 v[7], v[8]);
        assert_string_equal(got, want);
    }
}

TEST(a_frames_duration_is_the_difference_of_whole_microseconds)
{
    char row[WT_ROW_MAX];
    struct wtrace_frame_data frame = {
        .frame = 412, .start_ns = 1999, .end_ns = 50001000, .events = 16390};
    *wt_put_frame_row(row, &frame) = '\0';
    assert_string_equal(row, "frame,412,50000,16384,6\n");
}

static void expect_numbered(const char *path, unsigned n, const char *want)
{
    char *got = wt_numbered_path(path, n);
    assert_string_equal(got, want);
    free(got);
}

TEST(a_second_file_has_its_number_before_the_ending)
{
    expect_numbered("run.bin", 1, "run.bin");
    expect_numbered("a.b/run.bin", 2, "a.b/run.2.bin");
    expect_numbered("a.b/run", 12, "a.b/run.12");
    expect_numbered(".hidden", 2, ".hidden.2");
}
