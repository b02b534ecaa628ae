/* A logical device with its queue, one command buffer, one fence and its memory. */
#ifndef RENDERER_DEVICE_H
#define RENDERER_DEVICE_H

#include "renderer/gpu.h"

struct device {
    const struct gpu *gpu;
    VkDevice handle;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    bool recording;
};

/* Coherent, and mapped for as long as it lives. */
struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
};

struct finish_report {
    uint64_t submit_us, wait_us;
    bool active; /* there were commands to run */
};

bool device_open(struct device *device, const struct gpu *gpu);
void device_close(struct device *device);

/* Begins the command buffer, unless it is recording. */
bool device_record(struct device *device);

/* Submits what was recorded and waits for it. */
bool device_finish(struct device *device, struct finish_report *report);

bool device_allocate(const struct device *device, VkMemoryRequirements needs,
                     VkMemoryPropertyFlags flags, VkDeviceMemory *memory);

bool buffer_open(struct buffer *buffer, const struct device *device, VkDeviceSize size,
                 VkBufferUsageFlags usage);
void buffer_close(struct buffer *buffer, const struct device *device);

#endif
