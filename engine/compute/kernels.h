/* The inner loops, compiled once for each instruction set and picked at run time.
 *
 * A dot product adds in one fixed order. So within one set of kernels a result does not depend on
 * the batch, on how rows are shared among threads, or on whether the weights were unpacked. */
#ifndef ENGINE_KERNELS_H
#define ENGINE_KERNELS_H

#include <stdbool.h>

#include "engine/model/weights.h"

struct kernels {
    const char *name;
    bool (*usable)(void);
    /* y[t * y_stride + row] = weights[row] . x[t], for x of [tokens][columns]. */
    void (*multiply)(const struct matrix *weights, const float *x, size_t tokens, float *y,
                     size_t y_stride);
    /* out: [rows][columns]. */
    void (*unpack)(const struct matrix *weights, float *out);
};

/* Fastest first. The one after the last has no name. */
extern const struct kernels all_kernels[];

const struct kernels *kernels_for_this_cpu(void);

#endif
