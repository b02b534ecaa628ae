/* cmocka, with tests that list themselves, so that none can be left out of the run. */
#ifndef WT_TESTS_UNIT_H
#define WT_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static struct CMUnitTest listed_tests[64];
static size_t n_listed_tests;

#define TEST(name)                                                                  \
    static void name(void **state);                                                 \
    __attribute__((constructor)) static void list_##name(void)                      \
    {                                                                               \
        listed_tests[n_listed_tests++] = (struct CMUnitTest)cmocka_unit_test(name); \
    }                                                                               \
    static void name(__attribute__((unused)) void **state)

/* xorshift64*, for seeded property tests. The seed must not be 0. */
static inline uint64_t next_random(uint64_t *seed)
{
    *seed ^= *seed >> 12;
    *seed ^= *seed << 25;
    *seed ^= *seed >> 27;
    return *seed * 0x2545f4914f6cdd1d;
}

int main(void)
{
    return _cmocka_run_group_tests(__BASE_FILE__, listed_tests, n_listed_tests, NULL, NULL);
}

#endif
