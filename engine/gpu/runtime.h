/* CUDA's and HIP's runtimes under one set of names: GPU(Malloc) is cudaMalloc or hipMalloc. */
#ifndef ENGINE_GPU_RUNTIME_H
#define ENGINE_GPU_RUNTIME_H

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define GPU_PIN(memory, size) hipHostMalloc(memory, size, hipHostMallocDefault)
#define GPU_UNPIN hipHostFree
#define GPU_NO_MEMORY hipErrorOutOfMemory
#define GPU_NO_IMAGE hipErrorNoBinaryForGpu
#define GPU_SHUFFLE_DOWN(value, lanes) __shfl_down(value, lanes, 32)
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define GPU_PIN cudaMallocHost
#define GPU_UNPIN cudaFreeHost
#define GPU_NO_MEMORY cudaErrorMemoryAllocation
#define GPU_NO_IMAGE cudaErrorNoKernelImageForDevice
#define GPU_SHUFFLE_DOWN(value, lanes) __shfl_down_sync(0xffffffffU, value, lanes)
#endif

#define GPU_LAUNCH(kernel, columns, rows, threads, stream, ...) \
    kernel<<<dim3(columns, rows), threads, 0, stream>>>(__VA_ARGS__)
#define GPU_EXPORT extern "C" __attribute__((visibility("default")))

#endif
