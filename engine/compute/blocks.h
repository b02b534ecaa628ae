/* Turns stored weights into floats. The CPU's kernels and the GPUs' inline this one definition.
 * Every product here is exact, so all of them get the same floats.
 *
 * A row is read in groups of 32 weights: group_at() finds one and its scale, and decode() gives its
 * weights from `i` on, as many as there are lanes. */
#ifndef ENGINE_BLOCKS_H
#define ENGINE_BLOCKS_H

#include "engine/compute/lanes.h"
#include "engine/model/weights.h"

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

/* What the blocks hold, in order:
 *
 *   Q8_0  scale; 32 signed bytes
 *   Q4_0  scale; 16 bytes of nibbles
 *   Q5_0  scale; 4 bytes of fifth bits; 16 of nibbles
 *   Q5_1  scale; base; 4 bytes of fifth bits; 16 of nibbles
 *   Q4_K  scale; scale of the minimums; 12 bytes of group factors; 128 of nibbles
 *   Q5_K  the same, with 32 bytes of fifth bits before the nibbles
 *   Q6_K  128 bytes of nibbles; 64 of bit pairs; a signed factor for every 16 weights; scale
 */
struct group {
    const uint8_t *block;
    size_t index; /* in a K block, which has 8 */
    float scale, base;
};

/* A 6-bit scale (`which` 0) or minimum (1) of Q4_K or Q5_K. Groups 0-3 have a byte each, whose
 * two spare bits top the nibbles of groups 4-7. */
LANES_INLINE float group_factor(struct group group, size_t which)
{
    const uint8_t *packed = group.block + 4;
    const int own = packed[4 * which + group.index % 4];
    const int nibble = packed[8 + group.index % 4] >> 4 * which & 15;
    return half_at(group.block + 2 * which) *
           (float)(group.index < 4 ? own & 63 : nibble | own >> 6 << 4);
}

#define FIND_BLOCK(NAME, gguf_number, weights, bytes) \
    if (type == WEIGHT_##NAME)                        \
        group.block += number * GROUP / weights * bytes;

LANES_INLINE struct group group_at(enum weight_type type, const uint8_t *row, size_t number)
{
    struct group group = {row, number % 8, 1, 0};
    WEIGHT_TYPES(FIND_BLOCK)
    if (type == WEIGHT_Q4_K || type == WEIGHT_Q5_K) {
        group.scale = group_factor(group, 0);
        group.base = -group_factor(group, 1);
    } else if (type != WEIGHT_F32 && type != WEIGHT_F16) {
        group.scale = half_at(group.block + (type == WEIGHT_Q6_K ? 208 : 0));
        group.base = type == WEIGHT_Q5_1 ? half_at(group.block + 2) : 0;
    }
    return group;
}

/* Of 16 bytes, the low nibbles come first and then the high ones. */
LANES_INLINE ints four_bits(const uint8_t *bytes, int i)
{
    return EACH_LANE(bytes + i % 16) >> i / 16 * 4 & 15;
}

/* Bit i of the first 4 bytes tops code i. */
LANES_INLINE ints five_bits(const uint8_t *bytes, int i)
{
    const ints top = (bytes[i / 8] >> i % 8) & LANE_BITS;
    return four_bits(bytes + 4, i) | (IS_NEGATIVE(-top) & 16);
}

/* Two groups share 32 bytes of nibbles, and all eight share the bytes of fifth bits. */
LANES_INLINE ints codes_45_k(struct group group, int i, int has_fifth)
{
    const uint8_t *nibbles = group.block + (has_fifth ? 48 : 16) + group.index / 2 * GROUP;
    const ints low = EACH_LANE(nibbles + i) >> (int)(group.index % 2 * 4) & 15;
    return has_fifth ? low | (EACH_LANE(group.block + 16 + i) >> (int)group.index & 1) << 4 : low;
}

/* Four groups share 64 bytes of nibbles and 32 of bit pairs. */
LANES_INLINE floats decode_q6_k(struct group group, int i)
{
    const uint8_t *nibbles = group.block + group.index / 4 * 64 + group.index % 2 * GROUP;
    const uint8_t *pairs = group.block + 128 + group.index / 4 * GROUP;
    const int8_t factor = ((const int8_t *)group.block + 192 + 2 * group.index)[i / 16];
    const ints low = EACH_LANE(nibbles + i) >> (int)(group.index & 2) * 2 & 15;
    const ints high = EACH_LANE(pairs + i) >> (int)(group.index % 4) * 2 & 3;
    return group.scale * (float)factor * TO_FLOATS((low | high << 4) - 32);
}

LANES_INLINE floats decode(enum weight_type type, struct group group, int i)
{
    switch (type) {
    case WEIGHT_F16:
        return from_halves(EACH_LANE((const half_bits *)group.block + i));
    case WEIGHT_Q8_0:
        return group.scale * TO_FLOATS(EACH_LANE((const int8_t *)group.block + 2 + i));
    case WEIGHT_Q4_0:
        return group.scale * TO_FLOATS(four_bits(group.block + 2, i) - 8);
    case WEIGHT_Q5_0:
        return group.scale * TO_FLOATS(five_bits(group.block + 2, i) - 16);
    case WEIGHT_Q5_1:
        return group.scale * TO_FLOATS(five_bits(group.block + 4, i)) + group.base;
    case WEIGHT_Q4_K:
    case WEIGHT_Q5_K:
        return group.scale * TO_FLOATS(codes_45_k(group, i, type == WEIGHT_Q5_K)) + group.base;
    case WEIGHT_Q6_K:
        return decode_q6_k(group, i);
    default:
        return *(const floats *)((const float *)group.block + i);
    }
}

#endif
