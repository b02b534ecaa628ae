/* The Vulkan instance, and the best physical device that can draw. */
#ifndef RENDERER_GPU_H
#define RENDERER_GPU_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    uint32_t family; /* of a graphics queue */
};

/* Here and in every other module, `open` takes a zeroed struct, and `close` accepts one that is
 * zeroed, half open or open. */
bool gpu_open(struct gpu *gpu);
void gpu_close(struct gpu *gpu);

#endif
