/* A GPU, behind a module in ../lib/wtrace/, so that the program starts without any GPU runtime. */
#ifndef ENGINE_DEVICE_H
#define ENGINE_DEVICE_H

#include "engine/base/failure.h"
#include "engine/gpu/backend.h"

struct device {
    const char *name; /* "cuda" or "hip"; borrowed */
    const struct gpu_backend *backend;
    struct gpu *gpu;
};

/* Call device_close() even if it fails. */
bool device_open(struct device *device, const char *name, const struct gpu_sizes *sizes,
                 struct failure *failure);
void device_close(struct device *device);

/* Turns what a back end's call gave into a failure. */
bool device_check(const struct device *device, const char *error, struct failure *failure);

#endif
