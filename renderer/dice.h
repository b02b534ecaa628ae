/* Seeded random numbers: the same seed gives the same scene on every machine. */
#ifndef RENDERER_DICE_H
#define RENDERER_DICE_H

#include <stdint.h>
#include <xxhash.h>

/* Each seed has many independent streams. Start `rolls` at 0. */
struct dice {
    uint64_t seed, stream, rolls;
};

/* From 0 to sides - 1. */
static inline uint32_t dice_roll(struct dice *dice, uint32_t sides)
{
    dice->rolls++;
    return (uint32_t)(XXH3_64bits(dice, sizeof *dice) % sides);
}

static inline float dice_between(struct dice *dice, float low, float high)
{
    return low + (high - low) * (float)dice_roll(dice, 1 << 16) / (1 << 16);
}

#endif
