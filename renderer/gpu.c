#include "renderer/gpu.h"

#include "renderer/error.h"

#define MOST 16 /* devices, and queue families of one */

static bool find_graphics_family(VkPhysicalDevice physical, uint32_t *family)
{
    VkQueueFamilyProperties families[MOST];
    uint32_t count = MOST;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (*family = 0; *family < count; ++*family)
        if (families[*family].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            return true;
    return false;
}

static int merit(VkPhysicalDeviceType type)
{
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2 : type != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static void consider(struct gpu *gpu, VkPhysicalDevice physical)
{
    struct gpu candidate = {.instance = gpu->instance, .physical = physical};
    vkGetPhysicalDeviceProperties(physical, &candidate.properties);
    bool better = !gpu->physical ||
                  merit(candidate.properties.deviceType) > merit(gpu->properties.deviceType);
    if (better && find_graphics_family(physical, &candidate.family))
        *gpu = candidate;
}

bool gpu_open(struct gpu *gpu)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "wtrace-renderer",
                                     .apiVersion = VK_API_VERSION_1_0};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkPhysicalDevice devices[MOST];
    uint32_t count = MOST;
    if (!VK_OK(vkCreateInstance(&info, NULL, &gpu->instance)) ||
        !VK_OK(vkEnumeratePhysicalDevices(gpu->instance, &count, devices)))
        return false;
    for (uint32_t i = 0; i < count; i++)
        consider(gpu, devices[i]);
    return gpu->physical ||
           FAIL("no Vulkan device can draw; mesa-vulkan-drivers has one that needs no GPU");
}

void gpu_close(struct gpu *gpu)
{
    if (gpu->instance)
        vkDestroyInstance(gpu->instance, NULL);
}
