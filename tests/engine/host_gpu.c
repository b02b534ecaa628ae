/* The GPU back end on a host without a GPU: its real source, over a runtime that runs a kernel's
 * threads one by one. This tests its indexing and the engine's use of it, not a device compiler.
 *
 * The runtime refuses a copy that is not between device and pinned memory, starts that memory as
 * NaN, and holds a copy to the host back until the stream is synchronised. At exit it prints what
 * it was asked to do. HOST_GPU_LAUNCHES=N makes every launch after the Nth fail,
 * HOST_GPU_IS_FOREIGN leaves it without code, HOST_GPU_IS_FULL without memory on the card,
 * HOST_GPU_IS_BUSY without the use of the card, and HOST_GPU_CANNOT_PIN without pinned memory. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GPU(name) host##name
#define GPU_PIN pin
#define GPU_UNPIN hostFree
#define GPU_NO_MEMORY no_memory
#define GPU_NO_IMAGE no_image
#define hostErrorInvalidDeviceFunction no_image
#define GPU_EXPORT
#define GPU_SHUFFLE_DOWN shuffle_down
#define __device__
#define __global__

/* Threads run from the last to the first, so the values that a shuffle wants are there. */
#define GPU_LAUNCH(kernel, columns, rows, threads, stream, ...)         \
    for (blockIdx.y = 0; blockIdx.y < (rows); blockIdx.y++)             \
        for (blockIdx.x = 0; blockIdx.x < (columns); blockIdx.x++)      \
            for (threadIdx.x = (threads); shuffles = 0, threadIdx.x--;) \
    kernel(__VA_ARGS__)

typedef const char *hostError_t;
#define hostSuccess NULL

enum {
    hostStreamNonBlocking,
    hostMemcpyHostToDevice,
    hostMemcpyDeviceToHost,
    THREADS = 32
};

typedef struct stream {
    void *to;
    const void *from;
    size_t size;
} * hostStream_t;

static struct {
    unsigned x, y;
} blockIdx, threadIdx;

static struct {
    uintptr_t start, end;
    bool is_pinned;
} allocations[16];

static unsigned shuffles, n_allocations;
static atomic_size_t launches, synchronisations;

static float shuffle_down(float value, unsigned distance)
{
    static float offered[16][THREADS];
    float *step = offered[shuffles++];
    step[threadIdx.x] = value;
    return threadIdx.x + distance < THREADS ? step[threadIdx.x + distance] : value;
}

static bool lies_in(const void *pointer, size_t size, bool pinned)
{
    const uintptr_t start = (uintptr_t)pointer;
    for (unsigned i = 0; i < n_allocations; i++)
        if (start >= allocations[i].start && start + size <= allocations[i].end &&
            allocations[i].is_pinned == pinned)
            return true;
    return false;
}

static const char *hostGetErrorString(hostError_t error)
{
    return error;
}

static hostError_t hostGetDeviceCount(int *count)
{
    *count = 1;
    return hostSuccess;
}

static hostError_t hostGetLastError(void)
{
    const char *limit = getenv("HOST_GPU_LAUNCHES");
    launches++;
    return limit && launches > strtoul(limit, NULL, 10) ? "launch failed" : hostSuccess;
}

static const char no_memory[] = "out of memory";

static hostError_t allocate(void **memory, size_t size)
{
    *memory = malloc(size + 1);
    if (!*memory)
        return no_memory;
    memset(*memory, 0xff, size);
    allocations[n_allocations].start = (uintptr_t)*memory;
    allocations[n_allocations++].end = (uintptr_t)*memory + size;
    return hostSuccess;
}

static hostError_t hostMalloc(void **memory, size_t size)
{
    if (getenv("HOST_GPU_IS_BUSY"))
        return "device is busy";
    return getenv("HOST_GPU_IS_FULL") ? no_memory : allocate(memory, size);
}

static hostError_t pin(void **memory, size_t size)
{
    allocations[n_allocations].is_pinned = true;
    return getenv("HOST_GPU_CANNOT_PIN") ? no_memory : allocate(memory, size);
}

static const char no_image[] = "no kernel image";

struct hostFuncAttributes {
    const void *kernel;
};

static hostError_t hostFuncGetAttributes(struct hostFuncAttributes *attributes, const void *kernel)
{
    attributes->kernel = kernel;
    return getenv("HOST_GPU_IS_FOREIGN") ? no_image : hostSuccess;
}

static hostError_t hostFree(void *memory)
{
    free(memory);
    return hostSuccess;
}

static hostError_t hostStreamCreateWithFlags(hostStream_t *stream, int flags)
{
    *stream = calloc(1, sizeof **stream);
    return *stream && flags == hostStreamNonBlocking ? hostSuccess : "no such stream";
}

#define hostStreamDestroy hostFree

static hostError_t hostMemcpyAsync(void *to, const void *from, size_t size, int direction,
                                   hostStream_t stream)
{
    const bool upward = direction == hostMemcpyHostToDevice;
    if (!lies_in(upward ? to : from, size, false) || !lies_in(upward ? from : to, size, true))
        return "invalid copy";
    if (upward)
        memcpy(to, from, size);
    else
        *stream = (struct stream){to, from, size};
    return hostSuccess;
}

static hostError_t hostStreamSynchronize(hostStream_t stream)
{
    if (stream->size)
        memcpy(stream->to, stream->from, stream->size);
    stream->size = 0;
    synchronisations++;
    return hostSuccess;
}

__attribute__((destructor)) static void report(void)
{
    fprintf(stderr, "host gpu: %zu launches, %zu synchronisations\n", (size_t)launches,
            (size_t)synchronisations);
}

#include "engine/gpu/experts.cu"
