/* Lavapipe compiles a pipeline at its first draw, on the device's only queue, so one made in the
 * background would still stall a frame. The warmer makes that first draw on a second device. The
 * machine code lands in Mesa's disk cache, where the real device then finds it. */
#ifndef RENDERER_WARMER_H
#define RENDERER_WARMER_H

#include "renderer/canvas.h"

/* Takes a zeroed canvas, which it opens at the first call and the caller closes. Does nothing
 * on a real GPU. */
bool warm_pipeline(struct canvas *spare, const struct gpu *gpu, struct spirv vertex,
                   struct spirv fragment, enum combiner_shape shape);

#endif
