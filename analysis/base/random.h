/* SplitMix64: the same numbers from the same seed on every machine. */
#ifndef WT_ANALYSIS_BASE_RANDOM_H
#define WT_ANALYSIS_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

static inline size_t wt_random_below(uint64_t *state, size_t bound)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return (size_t)((z ^ (z >> 31)) % bound);
}

#endif
