/* What a GPU module's function wtrace_gpu_backend() returns. Each call gives NULL, or the
 * runtime's words for what went wrong.
 *
 * An entry is one token at one expert. A layer's pass is begin(), run() for each expert, and
 * finish(); only finish() waits for the device. */
#ifndef ENGINE_GPU_BACKEND_H
#define ENGINE_GPU_BACKEND_H

#include "engine/model/weights.h"

/* What open() says of a card that the module was not built for, and of one that is too full. */
#define GPU_NO_CODE "no code for this card"
#define GPU_NO_ROOM "the card has too little free memory"

struct gpu;

struct gpu_sizes {
    size_t weight_bytes, entries, width, ffn;
};

struct gpu_backend {
    const char *version; /* WTRACE_VERSION: a module belongs to one build */
    /* Call close() on *gpu even if it fails. */
    const char *(*open)(struct gpu **gpu, const struct gpu_sizes *sizes);
    void (*close)(struct gpu *gpu);
    /* Copies weights beside the pass, from any one thread, and returns when they are there. */
    const char *(*store)(struct gpu *gpu, size_t offset, const void *bytes, size_t size);
    /* Copies weights in order with the pass. */
    const char *(*send)(struct gpu *gpu, size_t offset, const void *bytes, size_t size);
    const char *(*begin)(struct gpu *gpu, const float *in, size_t entries);
    const char *(*run)(struct gpu *gpu, const struct expert *expert, size_t first, size_t count);
    const char *(*finish)(struct gpu *gpu, float *out, size_t entries);
};

#endif
