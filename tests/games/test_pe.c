/* Names and unwinding in a Windows program. */
#include "tests/support/unit.h"

#include <glib.h>

#include "loader/stacks/pe.h"

static uint32_t garbage, tick, visits;

static void note(const char *name, uint32_t address, void *unused)
{
    (void)unused;
    garbage = strcmp(name, "collect_garbage") ? garbage : address;
    tick = strcmp(name, "tick") ? tick : address;
    visits += !strcmp(name, "tick");
}

/* Each word of this stack holds its own address. */
static bool read_own_address(const void *stack, uint64_t address, uint64_t *word)
{
    (void)stack;
    *word = address;
    return true;
}

static uint64_t return_address_at(const struct wt_pe *pe, uint32_t address)
{
    return wt_pe_unwind(pe, address, &(struct wt_pe_frame){0x10000, 0, read_own_address, NULL}) -
           0x10000;
}

TEST(symbols_exports_and_frames_are_found_and_damage_does_no_harm)
{
    char *bytes;
    size_t size;
    assert_true(g_file_get_contents(GAME, &bytes, &size, NULL));
    struct wt_pe pe = wt_pe_open((uint8_t *)bytes, size);
    wt_pe_each_function(&pe, note, NULL);
    assert_int_equal(visits, 2);
    assert_int_equal(wt_pe_function_start(&pe, garbage + 10), garbage);
    assert_int_equal(return_address_at(&pe, garbage), 0);
    assert_in_range(return_address_at(&pe, garbage + 10), 1000, 1024);
    assert_int_equal(return_address_at(&pe, tick + 5), 40); /* room for four arguments, aligned */

    for (uint64_t seed = 1, round = 0; round < 3000; round++) {
        size_t length = next_random(&seed) % size + 1;
        uint8_t *damaged = g_memdup2(bytes, length);
        for (int i = 0; i < 8; i++)
            damaged[next_random(&seed) % length] = (uint8_t)next_random(&seed);
        pe = wt_pe_open(damaged, length);
        wt_pe_each_function(&pe, note, NULL);
        assert_true(wt_pe_function_start(&pe, tick) <= tick);
        return_address_at(&pe, tick + 5);
        g_free(damaged);
    }
    g_free(bytes);
}
