#include "engine/compute/kernels.h"

#include "engine/compute/blocks.h"

/* `type` is a constant wherever these are inlined, which leaves no branch on it in the loops. */

_Static_assert(GROUP == 4 * LANES, "a group is four vectors");

/* Decoding is too much work for the CPU to run far enough ahead by itself. */
LANES_INLINE void fetch_ahead(struct group group)
{
    __builtin_prefetch(group.block + 2048);
}

LANES_INLINE float dot(enum weight_type type, const uint8_t *row, const float *x, size_t columns)
{
    floats a = {0}, b = {0}, c = {0}, d = {0};
    for (size_t number = 0; number < columns / GROUP; number++) {
        const struct group group = group_at(type, row, number);
        if (type != WEIGHT_F32)
            fetch_ahead(group);
        const floats *inputs = (const floats *)(x + number * GROUP);
        a += decode(type, group, 0) * inputs[0];
        b += decode(type, group, 8) * inputs[1];
        c += decode(type, group, 16) * inputs[2];
        d += decode(type, group, 24) * inputs[3];
    }
    a = (a + b) + (c + d);
    float sum = ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7]));
    /* Exact products, so that it makes no difference which of them the compiler fuses. */
    for (size_t i = columns - columns % GROUP; i < columns; i++)
        sum = (float)((double)plain_weight(type, row, i) * x[i] + sum);
    return sum;
}

LANES_INLINE void unpack_row(enum weight_type type, const uint8_t *row, float *out, size_t columns)
{
    for (size_t number = 0; number < columns / GROUP; number++) {
        const struct group group = group_at(type, row, number);
        fetch_ahead(group);
        const floats a = decode(type, group, 0), b = decode(type, group, 8);
        const floats c = decode(type, group, 16), d = decode(type, group, 24);
        floats *outputs = (floats *)(out + number * GROUP);
        outputs[0] = a;
        outputs[1] = b;
        outputs[2] = c;
        outputs[3] = d;
    }
    for (size_t i = columns - columns % GROUP; i < columns; i++)
        out[i] = plain_weight(type, row, i);
}

LANES_INLINE void multiply_as(enum weight_type type, const struct matrix *weights, const float *x,
                              size_t tokens, float *y, size_t y_stride, float *unpacked)
{
    const size_t columns = weights->columns;
    for (size_t r = 0; r < weights->rows; r++) {
        const uint8_t *row = weights->data + r * weights->row_bytes;
        if (tokens == 1) {
            y[r] = dot(type, row, x, columns);
            continue;
        }
        if (type != WEIGHT_F32) { /* decode the row once for the whole batch */
            unpack_row(type, row, unpacked, columns);
            row = (const uint8_t *)unpacked;
        }
        for (size_t t = 0; t < tokens; t++)
            y[t * y_stride + r] = dot(WEIGHT_F32, row, x + t * columns, columns);
    }
}

#define MULTIPLY_CASE(NAME, ...)                                               \
    case WEIGHT_##NAME:                                                        \
        multiply_as(WEIGHT_##NAME, weights, x, tokens, y, y_stride, unpacked); \
        break;

#define UNPACK_CASE(NAME, ...)                                 \
    case WEIGHT_##NAME:                                        \
        unpack_row(WEIGHT_##NAME, row, out, weights->columns); \
        break;

#define DEFINE_KERNELS(name, attributes, test)                                           \
    static bool usable_##name(void)                                                      \
    {                                                                                    \
        return test;                                                                     \
    }                                                                                    \
    attributes static void multiply_##name(const struct matrix *weights, const float *x, \
                                           size_t tokens, float *y, size_t y_stride)     \
    {                                                                                    \
        _Alignas(64) float unpacked[MAX_COLUMNS];                                        \
        switch (weights->type) {                                                         \
            WEIGHT_TYPES(MULTIPLY_CASE)                                                  \
        }                                                                                \
    }                                                                                    \
    attributes static void unpack_##name(const struct matrix *weights, float *out)       \
    {                                                                                    \
        for (size_t r = 0; r < weights->rows; r++, out += weights->columns) {            \
            const uint8_t *row = weights->data + r * weights->row_bytes;                 \
            switch (weights->type) {                                                     \
                WEIGHT_TYPES(UNPACK_CASE)                                                \
            }                                                                            \
        }                                                                                \
    }

#ifdef __x86_64__
#define INSTRUCTION_SETS(X)                                            \
    X(avx2, __attribute__((target("avx2,fma"))),                       \
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) \
    X(generic, , true)
#else
#define INSTRUCTION_SETS(X) X(generic, , true)
#endif

#define KERNELS_ENTRY(name, ...) {#name, usable_##name, multiply_##name, unpack_##name},

INSTRUCTION_SETS(DEFINE_KERNELS)

const struct kernels all_kernels[] = {INSTRUCTION_SETS(KERNELS_ENTRY){0}};

const struct kernels *kernels_for_this_cpu(void)
{
    const struct kernels *kernels = all_kernels;
    while (!kernels->usable())
        kernels++;
    return kernels;
}
