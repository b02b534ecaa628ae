#include "engine/kernels.h"

#include "engine/blocks.h"

/* `type` and `fused` are constants wherever these are inlined, which leaves plain loops of 32. */

BLOCK_INLINE float multiply_add(bool fused, float a, float b, float sum)
{
    return fused ? __builtin_fmaf(a, b, sum) : a * b + sum;
}

BLOCK_INLINE float add_lanes(const float *lanes)
{
    float eight[8], four[4];
    for (int i = 0; i < 8; i++)
        eight[i] = (lanes[i] + lanes[i + 16]) + (lanes[i + 8] + lanes[i + 24]);
    for (int i = 0; i < 4; i++)
        four[i] = eight[i] + eight[i + 4];
    return (four[0] + four[2]) + (four[1] + four[3]);
}

BLOCK_INLINE float dot(enum weight_type type, bool fused, const uint8_t *row, const float *x,
                       size_t columns)
{
    float lanes[GROUP] = {0};
    for (size_t group = 0; group < columns / GROUP; group++) {
        float weights[GROUP];
        decode_group(type, row, group, weights);
        for (size_t i = 0; i < GROUP; i++)
            lanes[i] = multiply_add(fused, weights[i], x[group * GROUP + i], lanes[i]);
    }
    float sum = add_lanes(lanes);
    for (size_t i = columns - columns % GROUP; i < columns; i++)
        sum = multiply_add(fused, plain_weight(type, row, i), x[i], sum);
    return sum;
}

BLOCK_INLINE void unpack_row(enum weight_type type, const uint8_t *restrict row,
                             float *restrict out, size_t columns)
{
    for (size_t group = 0; group < columns / GROUP; group++)
        decode_group(type, row, group, out + group * GROUP);
    for (size_t i = columns - columns % GROUP; i < columns; i++)
        out[i] = plain_weight(type, row, i);
}

BLOCK_INLINE void multiply_as(enum weight_type type, bool fused, const struct matrix *weights,
                              const float *x, size_t tokens, float *y, size_t y_stride,
                              float *unpacked)
{
    const size_t columns = weights->columns;
    for (size_t r = 0; r < weights->rows; r++) {
        const uint8_t *row = weights->data + r * weights->row_bytes;
        if (tokens == 1) {
            y[r] = dot(type, fused, row, x, columns);
            continue;
        }
        if (type != WEIGHT_F32) { /* decode the row once for the whole batch */
            unpack_row(type, row, unpacked, columns);
            row = (const uint8_t *)unpacked;
        }
        for (size_t t = 0; t < tokens; t++)
            y[t * y_stride + r] = dot(WEIGHT_F32, fused, row, x + t * columns, columns);
    }
}

#define MULTIPLY_CASE(NAME, ...)                                                      \
    case WEIGHT_##NAME:                                                               \
        multiply_as(WEIGHT_##NAME, fused, weights, x, tokens, y, y_stride, unpacked); \
        break;

#define UNPACK_CASE(NAME, ...)                                 \
    case WEIGHT_##NAME:                                        \
        unpack_row(WEIGHT_##NAME, row, out, weights->columns); \
        break;

#define DEFINE_KERNELS(name, attributes, has_fma, test)                                  \
    static bool usable_##name(void)                                                      \
    {                                                                                    \
        return test;                                                                     \
    }                                                                                    \
    attributes static void multiply_##name(const struct matrix *weights, const float *x, \
                                           size_t tokens, float *y, size_t y_stride)     \
    {                                                                                    \
        const bool fused = has_fma;                                                      \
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
#define HAS __builtin_cpu_supports
#define INSTRUCTION_SETS(X)                                                        \
    X(avx512, __attribute__((target("avx512f,avx512bw,avx512vl,avx2,fma"))), true, \
      HAS("avx512f") && HAS("avx512bw") && HAS("avx512vl"))                        \
    X(avx2, __attribute__((target("avx2,fma"))), true, HAS("avx2") && HAS("fma"))  \
    X(generic, , false, true)
#else
#define INSTRUCTION_SETS(X) X(generic, , false, true)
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
