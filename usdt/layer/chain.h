/* For each instance and device, the functions of the next layer down. A look-up takes no lock. */
#ifndef WT_LAYER_CHAIN_H
#define WT_LAYER_CHAIN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

#ifndef VK_KHR_present_wait2 /* newer than Debian 12's headers; the layer only hands it on */
typedef struct VkPresentWait2InfoKHR VkPresentWait2InfoKHR;
typedef VkResult (*PFN_vkWaitForPresent2KHR)(VkDevice, VkSwapchainKHR,
                                             const VkPresentWait2InfoKHR *);
#endif

/* The device calls that the layer times. Each NAME has a function hook_NAME. */
#define LAYER_HOOKS(X)         \
    X(CreateShaderModule)      \
    X(CreatePipelineLayout)    \
    X(CreateRenderPass)        \
    X(CreateRenderPass2)       \
    X(CreateRenderPass2KHR)    \
    X(CreateGraphicsPipelines) \
    X(CreateComputePipelines)  \
    X(WaitForFences)           \
    X(WaitSemaphores)          \
    X(WaitSemaphoresKHR)       \
    X(QueueWaitIdle)           \
    X(DeviceWaitIdle)          \
    X(CreateSwapchainKHR)      \
    X(DestroySwapchainKHR)     \
    X(AcquireNextImageKHR)     \
    X(AcquireNextImage2KHR)    \
    X(WaitForPresentKHR)       \
    X(WaitForPresent2KHR)      \
    X(QueuePresentKHR)

#define LAYER_DECLARE_HOOK(name) __typeof__(*(PFN_vk##name)0) hook_##name;
LAYER_HOOKS(LAYER_DECLARE_HOOK)

#define CHAIN_SWAPCHAINS 16

struct chain {
    /* Of an instance. */
    VkInstance instance;
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    PFN_vkDestroyInstance DestroyInstance;

    /* Of a device. */
    bool presents; /* it has VK_KHR_swapchain; no other device is hooked */
    _Atomic(VkSwapchainKHR) without_vsync[CHAIN_SWAPCHAINS];
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    PFN_vkDestroyDevice DestroyDevice;
#define LAYER_POINTER(name) PFN_vk##name name;
    LAYER_HOOKS(LAYER_POINTER)
};

/* A zeroed chain for a new instance or device, or NULL if memory ran out. */
struct chain *chain_add(const void *handle);

/* Also takes a physical device for its instance, and a queue for its device. */
struct chain *chain_of(const void *handle);

void chain_remove(struct chain *chain);

static inline const void *find_extension(const void *extensions, VkStructureType type)
{
    const VkBaseInStructure *next = extensions;
    while (next && next->sType != type)
        next = next->pNext;
    return next;
}

#endif
