/* Turns stored weights into floats. The CPU's kernels and the GPUs' inline this one definition.
 * Every product here is exact, so all of them get the same floats.
 *
 * A row is read in groups of 32 weights. A decoder gives a group's weights from `i` on, as many as
 * there are lanes. */
#ifndef ENGINE_BLOCKS_H
#define ENGINE_BLOCKS_H

#include "engine/lanes.h"
#include "engine/weights.h"

#define GROUP 32

typedef uint16_t __attribute__((may_alias)) half_bits;

/* IEEE halves. A subnormal is read as if it had a leading 1, which is then taken away. */
LANES_INLINE floats from_halves(ints halves)
{
    const ints magnitude = halves & 0x7fff;
    const ints subnormal = IS_NEGATIVE(magnitude - 0x400),
               special = IS_NEGATIVE(0x7bff - magnitude);
    const union lane_bits leading_one = {subnormal & 113 << 23};
    union lane_bits whole = {(magnitude << 13) + (112 << 23) + (subnormal & 1 << 23) +
                             (special & 112 << 23)};
    whole.values -= leading_one.values;
    whole.bits |= IS_NEGATIVE(0x7fff - halves) & INT32_MIN;
    return whole.values;
}

/* One half alone, where a branch for the rare cases is cheaper. */
LANES_INLINE float half_at(const uint8_t *bytes)
{
    const int32_t half = (int16_t) * (const half_bits *)bytes;
    union {
        uint32_t bits;
        float value;
    } wide = {((uint32_t)half << 13 & 0x8fffffffU) + (112U << 23)};
    if (__builtin_expect((half + 0x400) & 0x7800, 1))
        return wide.value;
    if (!(half & 0x400))
        return (float)(half & 0x3ff) * (half < 0 ? -0x1p-24F : 0x1p-24F);
    wide.bits |= 255U << 23;
    return wide.value;
}

/* One weight of an F32 or F16 row: only those may end in less than a group. */
LANES_INLINE float plain_weight(enum weight_type type, const uint8_t *row, size_t column)
{
    return type == WEIGHT_F32 ? ((const float *)row)[column] : half_at(row + F16_BYTES * column);
}

/* A scale, then 32 signed bytes. */
LANES_INLINE floats decode_q8_0(const uint8_t *block, int i)
{
    const int8_t *codes = (const int8_t *)block + 2 + i;
    return half_at(block) * TO_FLOATS(EACH_LANE(codes));
}

/* Q4_0, Q5_0 and Q5_1 end in 16 bytes, whose low nibbles come first and then the high ones. */
LANES_INLINE ints four_bits(const uint8_t *bytes, int i)
{
    return EACH_LANE(bytes + i % 16) >> i / 16 * 4 & 15;
}

/* In Q5_0 and Q5_1, bit i of the 4 bytes before those tops code i. */
LANES_INLINE ints five_bits(const uint8_t *bytes, int i)
{
    const ints top = bytes[i / 8] & 1 << i % 8 << LANE_NUMBERS;
    return four_bits(bytes + 4, i) | (IS_NEGATIVE(-top) & 16);
}

LANES_INLINE floats decode_q4_0(const uint8_t *block, int i)
{
    return half_at(block) * TO_FLOATS(four_bits(block + 2, i) - 8);
}

LANES_INLINE floats decode_q5_0(const uint8_t *block, int i)
{
    return half_at(block) * TO_FLOATS(five_bits(block + 2, i) - 16);
}

LANES_INLINE floats decode_q5_1(const uint8_t *block, int i)
{
    return half_at(block) * TO_FLOATS(five_bits(block + 4, i)) + half_at(block + 2);
}

/* Q4_K and Q5_K give each of a block's 8 groups a 6-bit scale (`which` 0) and minimum (1).
 * Groups 0-3 have a byte each, whose two spare bits top the nibbles of groups 4-7. */
LANES_INLINE float group_factor(const uint8_t *block, size_t group, size_t which)
{
    const uint8_t *packed = block + 4;
    const int own = packed[4 * which + group % 4];
    const int nibble = packed[8 + group % 4] >> 4 * which & 15;
    return half_at(block + 2 * which) * (float)(group < 4 ? own & 63 : nibble | own >> 6 << 4);
}

/* Two groups share 32 bytes of nibbles. Q5_K has 32 bytes of fifth bits before the nibbles. */
LANES_INLINE floats decode_q45_k(const uint8_t *block, size_t group, int i, int has_fifth)
{
    const uint8_t *nibbles = block + (has_fifth ? 48 : 16) + group / 2 * GROUP;
    ints codes = EACH_LANE(nibbles + i) >> (int)(group % 2 * 4) & 15;
    if (has_fifth)
        codes |= (EACH_LANE(block + 16 + i) >> (int)group & 1) << 4;
    return group_factor(block, group, 0) * TO_FLOATS(codes) - group_factor(block, group, 1);
}

/* 128 bytes of nibbles, 64 of bit pairs, a signed scale for every 16 weights, and the scale. */
LANES_INLINE floats decode_q6_k(const uint8_t *block, size_t group, int i)
{
    const uint8_t *nibbles = block + group / 4 * 64 + group % 2 * GROUP;
    const uint8_t *pairs = block + 128 + group / 4 * GROUP;
    const int8_t *scales = (const int8_t *)block + 192 + 2 * group;
    const ints low = EACH_LANE(nibbles + i) >> (int)(group & 2) * 2 & 15;
    const ints high = EACH_LANE(pairs + i) >> (int)(group % 4) * 2 & 3;
    const int8_t own = scales[i / 16];
    return half_at(block + 208) * (float)own * TO_FLOATS((low | high << 4) - 32);
}

LANES_INLINE floats decode(enum weight_type type, const uint8_t *row, size_t group, int i)
{
    switch (type) {
    case WEIGHT_F16:
        return from_halves(EACH_LANE((const half_bits *)row + group * GROUP + i));
    case WEIGHT_Q8_0:
        return decode_q8_0(row + group * Q8_0_BYTES, i);
    case WEIGHT_Q4_0:
        return decode_q4_0(row + group * Q4_0_BYTES, i);
    case WEIGHT_Q5_0:
        return decode_q5_0(row + group * Q5_0_BYTES, i);
    case WEIGHT_Q5_1:
        return decode_q5_1(row + group * Q5_1_BYTES, i);
    case WEIGHT_Q4_K:
        return decode_q45_k(row + group / 8 * Q4_K_BYTES, group % 8, i, 0);
    case WEIGHT_Q5_K:
        return decode_q45_k(row + group / 8 * Q5_K_BYTES, group % 8, i, 1);
    case WEIGHT_Q6_K:
        return decode_q6_k(row + group / 8 * Q6_K_BYTES, group % 8, i);
    default:
        return *(const floats *)((const float *)row + group * GROUP + i);
    }
}

#endif
