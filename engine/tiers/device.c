#include "engine/tiers/device.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The module is never unloaded: a GPU runtime leaves threads and exit handlers behind. */
static bool load_module(struct device *device, struct failure *failure)
{
    char program[PATH_MAX], path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return FAIL(failure, "cannot find the program's folder: %s", strerror(errno));
    snprintf(path, sizeof path, "%s/lib/wtrace/engine-%s.so", dirname(dirname(program)),
             device->name);
    if (access(path, F_OK))
        return FAIL(failure, "this build has no back end for it (%s is missing)", path);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct gpu_backend *(*entry)(void) = module ? dlsym(module, "wtrace_gpu_backend") : NULL;
    if (!entry)
        return FAIL(failure, "%s", dlerror());
    if (strcmp(entry()->version, WTRACE_VERSION) != 0)
        return FAIL(failure, "%s is of version %s, not " WTRACE_VERSION, path, entry()->version);
    device->backend = entry();
    return true;
}

bool device_open(struct device *device, const char *name, const struct gpu_sizes *sizes,
                 struct failure *failure)
{
    *device = (struct device){.name = name};
    if (!load_module(device, failure))
        return FAIL(failure, "cannot use --device %s: %s", name, failure->text);
    const char *error = device->backend->open(&device->gpu, sizes);
    if (error && !strcmp(error, GPU_NO_CODE))
        return FAIL(failure,
                    "cannot use --device %s: this build has " GPU_NO_CODE
                    "; add its architecture to the CMake option WTRACE_%s_ARCHITECTURES",
                    name, strcmp(name, "hip") ? "CUDA" : "HIP");
    if (error && !device->gpu)
        return FAIL(failure, "cannot use --device %s: no GPU with a working driver (%s)", name,
                    error);
    if (error && !strcmp(error, GPU_NO_ROOM) && sizes->weight_bytes)
        return FAIL(failure,
                    "cannot use --device %s with %.1f MiB of experts: %s; lower --vram-mib", name,
                    (double)sizes->weight_bytes / (1 << 20), error);
    return !error || FAIL(failure, "cannot use --device %s: %s", name, error);
}

void device_close(struct device *device)
{
    if (device->backend)
        device->backend->close(device->gpu);
}

bool device_check(const struct device *device, const char *error, struct failure *failure)
{
    return !error || FAIL(failure, "the %s device failed: %s", device->name, error);
}
