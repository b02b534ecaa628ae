#include "renderer/frame_times.h"

static unsigned bucket_of(uint32_t us)
{
    unsigned shift = 0;
    while (us >> shift >= 2 * FRAME_TIMES_STEPS)
        shift++;
    return shift * FRAME_TIMES_STEPS + (us >> shift);
}

static uint64_t floor_of(unsigned bucket)
{
    unsigned shift = bucket < FRAME_TIMES_STEPS ? 0 : bucket / FRAME_TIMES_STEPS - 1;
    return (uint64_t)(bucket - shift * FRAME_TIMES_STEPS) << shift;
}

void frame_times_add(struct frame_times *times, uint64_t us)
{
    times->frames++;
    times->slow += us >= FRAME_TIMES_SLOW_US;
    times->buckets[bucket_of(us < UINT32_MAX ? (uint32_t)us : UINT32_MAX)]++;
    if (us > times->longest_us)
        times->longest_us = us;
}

uint64_t frame_times_percentile(const struct frame_times *times, unsigned percent)
{
    uint64_t rank = times->frames * percent / 100, seen = 0;
    for (unsigned bucket = 0; bucket < FRAME_TIMES_BUCKETS; bucket++) {
        seen += times->buckets[bucket];
        if (seen > rank)
            return floor_of(bucket);
    }
    return times->longest_us;
}
