/* Seeded random weights, made directly in their stored form. */
#ifndef ENGINE_NOISE_H
#define ENGINE_NOISE_H

#include "engine/model/weights.h"

struct noise {
    uint64_t state;
};

uint64_t noise_next(struct noise *noise);

/* In [-1, 1). */
float noise_uniform(struct noise *noise);

/* Fills a row with weights whose mean is 0 and whose root mean square is about `rms`. */
void noise_row(struct noise *noise, const struct weight_format *format, size_t columns, float rms,
               uint8_t *row);

#endif
