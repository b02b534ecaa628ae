/* Every set of kernels that this CPU can run, on every weight type. */
#include <math.h>

#include "engine/compute/kernels.h"
#include "engine/model/noise.h"
#include "tests/support/unit.h"

enum {
    ROWS = 16,
    COLUMNS = 512,
    TOKENS = 3,
    HALVES = 65536
};

#define TYPE_NUMBER(NAME, number, ...) number,

static const uint32_t types[] = {WEIGHT_TYPES(TYPE_NUMBER)};
static float x[TOKENS * COLUMNS], unpacked[ROWS * COLUMNS];

static void for_each_case(void (*check)(const struct kernels *, const struct matrix *))
{
    static float stored[ROWS * COLUMNS];
    struct noise noise = {7};
    for (size_t i = 0; i < sizeof x / sizeof *x; i++)
        x[i] = noise_uniform(&noise);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        const struct weight_format *format = weight_format_of(types[i]);
        const size_t columns = format->block_weights == 1 ? COLUMNS - 19 : COLUMNS;
        const struct matrix matrix = {format->type, ROWS, columns,
                                      columns / format->block_weights * format->block_bytes,
                                      .data = (uint8_t *)stored};
        for (size_t row = 0; row < ROWS; row++)
            noise_row(&noise, format, columns, 0.5F, (uint8_t *)stored + row * matrix.row_bytes);
        kernels_for_this_cpu()->unpack(&matrix, unpacked);
        for (const struct kernels *kernels = all_kernels; kernels->name; kernels++)
            if (kernels->usable())
                check(kernels, &matrix);
    }
}

static void check_against_doubles(const struct kernels *kernels, const struct matrix *matrix)
{
    float y[TOKENS][ROWS];
    kernels->multiply(matrix, x, TOKENS, y[0], ROWS);
    for (size_t t = 0; t < TOKENS; t++) {
        for (size_t row = 0; row < ROWS; row++) {
            double sum = 0;
            for (size_t i = 0; i < matrix->columns; i++)
                sum += (double)unpacked[row * matrix->columns + i] * x[t * matrix->columns + i];
            assert_true(fabs(y[t][row] - sum) < 1e-4);
        }
    }
}

TEST(products_match_those_in_double_precision)
{
    for_each_case(check_against_doubles);
}

static void check_same_bits(const struct kernels *kernels, const struct matrix *matrix)
{
    const struct matrix plain = {WEIGHT_F32, ROWS, matrix->columns, matrix->columns * sizeof(float),
                                 .data = (uint8_t *)unpacked};
    float batched[TOKENS][ROWS], alone[ROWS];
    kernels->multiply(matrix, x, TOKENS, batched[0], ROWS);
    for (size_t t = 0; t < TOKENS; t++) {
        kernels->multiply(matrix, x + t * matrix->columns, 1, alone, ROWS);
        assert_memory_equal(alone, batched[t], sizeof alone);
        kernels->multiply(&plain, x + t * matrix->columns, 1, alone, ROWS);
        assert_memory_equal(alone, batched[t], sizeof alone);
    }
}

TEST(batching_and_unpacking_change_no_bit)
{
    for_each_case(check_same_bits);
}

static void check_moments(const struct kernels *kernels, const struct matrix *matrix)
{
    const size_t count = ROWS * matrix->columns;
    double sum = 0, squares = 0;
    kernels->unpack(matrix, unpacked);
    for (size_t i = 0; i < count; i++) {
        sum += unpacked[i];
        squares += (double)unpacked[i] * unpacked[i];
    }
    assert_true(fabs(sum / (double)count) < 0.08);
    assert_true(fabs(sqrt(squares / (double)count) - 0.5) < 0.08);
}

TEST(random_weights_have_the_size_asked_for)
{
    for_each_case(check_moments);
}

static float half_by_definition(size_t bits)
{
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    float size = ldexpf((float)(exponent ? 1024 + fraction : 2 * fraction), exponent - 25);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

/* Rows of one weight take the scalar path, which block scales take too. */
TEST(every_half_converts_exactly)
{
    static uint16_t halves[HALVES];
    static float got[HALVES];
    for (size_t i = 0; i < HALVES; i++)
        halves[i] = (uint16_t)i;
    for (size_t columns = 1; columns <= 32; columns *= 32) {
        const struct matrix matrix = {WEIGHT_F16, HALVES / columns, columns, 2 * columns,
                                      .data = (uint8_t *)halves};
        kernels_for_this_cpu()->unpack(&matrix, got);
        for (size_t i = 0; i < HALVES; i++) {
            const float wanted = half_by_definition(i);
            assert_true(isnan(wanted) ? isnan(got[i]) : got[i] == wanted);
        }
    }
}
