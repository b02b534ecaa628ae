/* Turns stored weights into floats, a group of 32 at a time. The CPU's kernels and the GPUs'
 * inline this one definition. Every product here is exact, so all of them get the same floats. */
#ifndef ENGINE_BLOCKS_H
#define ENGINE_BLOCKS_H

#include "engine/weights.h"

#define GROUP 32

#if defined(__CUDACC__) || defined(__HIPCC__)
#define BLOCK_INLINE static __device__ inline
#else
#define BLOCK_INLINE static inline __attribute__((always_inline))
#endif

union float_bits {
    uint32_t bits;
    float value;
};

/* The IEEE half at `bytes`. It has no branch, so that loops over it vectorise. */
BLOCK_INLINE float half_at(const uint8_t *bytes)
{
    uint16_t half;
    __builtin_memcpy(&half, bytes, sizeof half);
    const uint32_t magnitude = half & 0x7fffU;
    const uint32_t subnormal = 0U - (magnitude < 0x400), special = 0U - (magnitude >= 0x7c00);
    /* A subnormal is read as if it had a leading 1, which is then taken away. */
    union float_bits whole = {(magnitude << 13) + (112U << 23) + (subnormal & 1U << 23) +
                              (special & 112U << 23)};
    const union float_bits leading_one = {subnormal & 113U << 23};
    whole.value -= leading_one.value;
    whole.bits |= (half & 0x8000U) << 16;
    return whole.value;
}

/* One weight of an F32 or F16 row: only those may end in less than a group. */
BLOCK_INLINE float plain_weight(enum weight_type type, const uint8_t *row, size_t column)
{
    return type == WEIGHT_F32 ? ((const float *)row)[column] : half_at(row + F16_BYTES * column);
}

/* A scale, then 32 signed bytes. */
BLOCK_INLINE void decode_q8_0(const uint8_t *block, float *out)
{
    const float scale = half_at(block);
    const int8_t *codes = (const int8_t *)block + 2;
    for (int i = 0; i < GROUP; i++)
        out[i] = scale * (float)codes[i];
}

/* Q4_0, Q5_0 and Q5_1: the low nibbles of 16 bytes, then their high nibbles. Bit i of `fifth`
 * tops code i. */
BLOCK_INLINE void decode_nibbles(const uint8_t *bytes, uint32_t fifth, float scale, float base,
                                 float *out)
{
    int32_t codes[GROUP];
    for (int i = 0; i < GROUP / 2; i++) {
        codes[i] = bytes[i] & 15;
        codes[i + GROUP / 2] = bytes[i] >> 4;
    }
    for (int i = 0; i < GROUP; i++)
        out[i] = scale * (float)(codes[i] | (int32_t)(fifth >> i & 1) << 4) + base;
}

BLOCK_INLINE uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

BLOCK_INLINE void decode_q4_0(const uint8_t *block, float *out)
{
    decode_nibbles(block + 2, 0, half_at(block), -8 * half_at(block), out);
}

BLOCK_INLINE void decode_q5_0(const uint8_t *block, float *out)
{
    decode_nibbles(block + 6, word_at(block + 2), half_at(block), -16 * half_at(block), out);
}

BLOCK_INLINE void decode_q5_1(const uint8_t *block, float *out)
{
    decode_nibbles(block + 8, word_at(block + 4), half_at(block), half_at(block + 2), out);
}

/* Q4_K and Q5_K give each of a block's 8 groups a 6-bit scale (`which` 0) and minimum (1).
 * Groups 0-3 have a byte each, whose two spare bits top the nibbles of groups 4-7. */
BLOCK_INLINE float group_factor(const uint8_t *block, size_t group, size_t which)
{
    const uint8_t *packed = block + 4;
    const int own = packed[4 * which + group % 4];
    const int nibble = packed[8 + group % 4] >> 4 * which & 15;
    return half_at(block + 2 * which) * (float)(group < 4 ? own & 63 : nibble | own >> 6 << 4);
}

/* Two groups share 32 bytes of nibbles. Q5_K has 32 bytes of fifth bits before the nibbles. */
BLOCK_INLINE void decode_q45_k(const uint8_t *block, size_t group, int five_bits, float *out)
{
    const float scale = group_factor(block, group, 0), minimum = group_factor(block, group, 1);
    const uint8_t *fifth = block + 16, *nibbles = block + (five_bits ? 48 : 16) + group / 2 * GROUP;
    const int shift = (int)(group % 2 * 4);
    for (int i = 0; i < GROUP; i++) {
        const int top = five_bits ? fifth[i] >> (int)group & 1 : 0;
        out[i] = scale * (float)((nibbles[i] >> shift & 15) | top << 4) - minimum;
    }
}

/* 128 bytes of nibbles, 64 of bit pairs, a signed scale for every 16 weights, and the scale. */
BLOCK_INLINE void decode_q6_k(const uint8_t *block, size_t group, float *out)
{
    const uint8_t *nibbles = block + group / 4 * 64 + group % 2 * GROUP;
    const uint8_t *pairs = block + 128 + group / 4 * GROUP;
    const int8_t *scales = (const int8_t *)block + 192 + 2 * group;
    const int nibble_shift = (int)(group & 2) * 2, pair_shift = (int)(group % 4) * 2;
    const float first = half_at(block + 208) * (float)scales[0];
    const float second = half_at(block + 208) * (float)scales[1];
    for (int i = 0; i < GROUP; i++) {
        const int code = (nibbles[i] >> nibble_shift & 15) | (pairs[i] >> pair_shift & 3) << 4;
        out[i] = (i < GROUP / 2 ? first : second) * (float)(code - 32);
    }
}

/* Weights [32 * group, 32 * group + 32) of a row. */
BLOCK_INLINE void decode_group(enum weight_type type, const uint8_t *row, size_t group, float *out)
{
    switch (type) {
    case WEIGHT_Q8_0:
        decode_q8_0(row + group * Q8_0_BYTES, out);
        break;
    case WEIGHT_Q4_0:
        decode_q4_0(row + group * Q4_0_BYTES, out);
        break;
    case WEIGHT_Q5_0:
        decode_q5_0(row + group * Q5_0_BYTES, out);
        break;
    case WEIGHT_Q5_1:
        decode_q5_1(row + group * Q5_1_BYTES, out);
        break;
    case WEIGHT_Q4_K:
        decode_q45_k(row + group / 8 * Q4_K_BYTES, group % 8, 0, out);
        break;
    case WEIGHT_Q5_K:
        decode_q45_k(row + group / 8 * Q5_K_BYTES, group % 8, 1, out);
        break;
    case WEIGHT_Q6_K:
        decode_q6_k(row + group / 8 * Q6_K_BYTES, group % 8, out);
        break;
    default:
        for (size_t i = 0; i < GROUP; i++)
            out[i] = plain_weight(type, row, group * GROUP + i);
    }
}

#endif
