/* The durations of any number of frames in fixed memory, for the closing line. */
#ifndef RENDERER_FRAME_TIMES_H
#define RENDERER_FRAME_TIMES_H

#include <stdint.h>

#define FRAME_TIMES_SLOW_US 50000
#define FRAME_TIMES_STEPS 1024 /* buckets for each doubling */
#define FRAME_TIMES_BUCKETS (23 * FRAME_TIMES_STEPS)

/* Start it zeroed. */
struct frame_times {
    uint64_t frames, slow, longest_us;
    uint64_t buckets[FRAME_TIMES_BUCKETS];
};

void frame_times_add(struct frame_times *times, uint64_t us);

/* sorted[min(n - 1, floor(percent * n / 100))], rounded down by less than 0.1%. */
uint64_t frame_times_percentile(const struct frame_times *times, unsigned percent);

#endif
