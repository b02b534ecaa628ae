/* The top tier's expert pass, for CUDA and for HIP. It keeps to what C and C++ share, so that the
 * tests can also build it for the host, with a runtime of their own. */
#ifndef GPU
#include "engine/gpu/runtime.h"
#endif

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/compute/blocks.h"
#include "engine/gpu/backend.h"

#define TRY(call)                              \
    do {                                       \
        const GPU(Error_t) error = (call);     \
        if (error != GPU(Success))             \
            return GPU(GetErrorString)(error); \
    } while (0)

#define PASS_STAGE_BYTES ((size_t)64 << 20)
#define LOAD_STAGE_BYTES ((size_t)4 << 20)

/* A copy from or to pageable memory would wait for the stream, so each goes through pinned memory.
 */
struct lane {
    GPU(Stream_t) stream;
    uint8_t *stage;
    size_t size, used; /* by copies that may not have been made yet */
};

struct gpu {
    struct gpu_sizes sizes;
    struct lane pass, loads;
    float *results; /* pinned */
    uint8_t *weights;
    float *in, *hidden, *out; /* [entries][width], [entries][ffn], [entries][width] */
};

/* A block is one row for one entry, with a thread for each weight of a group. Thread 0 gets the
 * row times x. */
static __device__ float row_dot(const uint8_t *weights, struct matrix matrix, const float *x)
{
    const uint8_t *row = weights + matrix.offset + blockIdx.x * matrix.row_bytes;
    float sum = 0;
    for (size_t column = threadIdx.x; column < matrix.columns; column += GROUP) {
        const struct group group = group_at(matrix.type, row, column / GROUP);
        sum += decode(matrix.type, group, (int)threadIdx.x) * x[column];
    }
    for (unsigned threads = GROUP / 2; threads; threads /= 2)
        sum += GPU_SHUFFLE_DOWN(sum, threads);
    return sum;
}

static __global__ void widen(const uint8_t *weights, struct matrix gate, struct matrix up,
                             const float *in, float *hidden)
{
    const float *x = in + blockIdx.y * gate.columns;
    const float gated = row_dot(weights, gate, x), raised = row_dot(weights, up, x);
    if (!threadIdx.x)
        hidden[blockIdx.y * gate.rows + blockIdx.x] = gated / (1 + expf(-gated)) * raised;
}

static __global__ void narrow(const uint8_t *weights, struct matrix down, const float *hidden,
                              float *out)
{
    const float sum = row_dot(weights, down, hidden + blockIdx.y * down.columns);
    if (!threadIdx.x)
        out[blockIdx.y * down.rows + blockIdx.x] = sum;
}

static const char *open_lane(struct lane *lane, size_t size)
{
    lane->size = size;
    TRY(GPU(StreamCreateWithFlags)(&lane->stream, GPU(StreamNonBlocking)));
    TRY(GPU_PIN((void **)&lane->stage, size));
    return NULL;
}

static void close_lane(const struct lane *lane)
{
    if (lane->stream)
        (void)GPU(StreamDestroy)(lane->stream);
    if (lane->stage)
        (void)GPU_UNPIN(lane->stage);
}

static const char *wait_for(struct lane *lane)
{
    TRY(GPU(StreamSynchronize)(lane->stream));
    lane->used = 0;
    return NULL;
}

/* It waits only when the stage is full. */
static const char *upload(struct lane *lane, void *to, const void *from, size_t size)
{
    for (size_t done = 0, step; done < size; done += step) {
        const char *failure = lane->used == lane->size ? wait_for(lane) : NULL;
        if (failure)
            return failure;
        step = size - done < lane->size - lane->used ? size - done : lane->size - lane->used;
        const void *staged = memcpy(lane->stage + lane->used, (const uint8_t *)from + done, step);
        TRY(GPU(MemcpyAsync)((uint8_t *)to + done, staged, step, GPU(MemcpyHostToDevice),
                             lane->stream));
        lane->used += step;
    }
    return NULL;
}

static GPU(Error_t) allocate_on_card(struct gpu *gpu, size_t entry_bytes)
{
    void **const buffers[] = {(void **)&gpu->weights, (void **)&gpu->in, (void **)&gpu->hidden,
                              (void **)&gpu->out};
    const size_t bytes[] = {gpu->sizes.weight_bytes, entry_bytes,
                            gpu->sizes.entries * gpu->sizes.ffn * sizeof(float), entry_bytes};
    GPU(Error_t) error = GPU(Success);
    for (size_t i = 0; i < sizeof bytes / sizeof *bytes && error == GPU(Success); i++)
        error = GPU(Malloc)(buffers[i], bytes[i]);
    return error;
}

static const char *gpu_open(struct gpu **opened, const struct gpu_sizes *sizes)
{
    int devices = 0;
    TRY(GPU(GetDeviceCount)(&devices));
    if (!devices)
        return "no device was found";
    struct GPU(FuncAttributes) attributes;
    const GPU(Error_t) lookup = GPU(FuncGetAttributes)(&attributes, (const void *)narrow);
    if (lookup == GPU_NO_IMAGE || lookup == GPU(ErrorInvalidDeviceFunction))
        return GPU_NO_CODE;
    TRY(lookup);

    struct gpu *gpu = *opened = (struct gpu *)calloc(1, sizeof *gpu);
    if (!gpu)
        return "out of host memory";
    gpu->sizes = *sizes;
    const size_t entry_bytes = sizes->entries * sizes->width * sizeof(float);
    const GPU(Error_t) allocation = allocate_on_card(gpu, entry_bytes);
    if (allocation == GPU_NO_MEMORY)
        return GPU_NO_ROOM;
    TRY(allocation);
    TRY(GPU_PIN((void **)&gpu->results, entry_bytes));
    const char *failure = open_lane(&gpu->pass, PASS_STAGE_BYTES);
    return failure ? failure : open_lane(&gpu->loads, LOAD_STAGE_BYTES);
}

static void gpu_close(struct gpu *gpu)
{
    if (!gpu)
        return;
    (void)GPU(Free)(gpu->weights);
    (void)GPU(Free)(gpu->in);
    (void)GPU(Free)(gpu->hidden);
    (void)GPU(Free)(gpu->out);
    if (gpu->results)
        (void)GPU_UNPIN(gpu->results);
    close_lane(&gpu->pass);
    close_lane(&gpu->loads);
    free(gpu);
}

static const char *gpu_store(struct gpu *gpu, size_t offset, const void *bytes, size_t size)
{
    const char *failure = upload(&gpu->loads, gpu->weights + offset, bytes, size);
    return failure ? failure : wait_for(&gpu->loads);
}

static const char *gpu_send(struct gpu *gpu, size_t offset, const void *bytes, size_t size)
{
    return upload(&gpu->pass, gpu->weights + offset, bytes, size);
}

static const char *gpu_begin(struct gpu *gpu, const float *in, size_t entries)
{
    return upload(&gpu->pass, gpu->in, in, entries * gpu->sizes.width * sizeof(float));
}

static const char *gpu_run(struct gpu *gpu, const struct expert *expert, size_t first, size_t count)
{
    const size_t width = gpu->sizes.width, ffn = gpu->sizes.ffn;
    float *hidden = gpu->hidden + first * ffn;
    GPU_LAUNCH(widen, (unsigned)ffn, (unsigned)count, GROUP, gpu->pass.stream, gpu->weights,
               expert->part[GATE], expert->part[UP], gpu->in + first * width, hidden);
    TRY(GPU(GetLastError)());
    GPU_LAUNCH(narrow, (unsigned)width, (unsigned)count, GROUP, gpu->pass.stream, gpu->weights,
               expert->part[DOWN], hidden, gpu->out + first * width);
    TRY(GPU(GetLastError)());
    return NULL;
}

static const char *gpu_finish(struct gpu *gpu, float *out, size_t entries)
{
    const size_t size = entries * gpu->sizes.width * sizeof(float);
    TRY(GPU(MemcpyAsync)(gpu->results, gpu->out, size, GPU(MemcpyDeviceToHost), gpu->pass.stream));
    const char *failure = wait_for(&gpu->pass);
    memcpy(out, gpu->results, size);
    return failure;
}

GPU_EXPORT const struct gpu_backend *wtrace_gpu_backend(void)
{
    static const struct gpu_backend backend = {WTRACE_VERSION, gpu_open,  gpu_close, gpu_store,
                                               gpu_send,       gpu_begin, gpu_run,   gpu_finish};
    return &backend;
}
