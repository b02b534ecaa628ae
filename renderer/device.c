#include "renderer/device.h"

#include <wtrace.h>

#include "renderer/error.h"

static bool open_commands(struct device *device)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = device->gpu->family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!VK_OK(vkCreateCommandPool(device->handle, &pool, NULL, &device->pool)))
        return false;
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = device->pool, .commandBufferCount = 1};
    return VK_OK(vkAllocateCommandBuffers(device->handle, &commands, &device->commands)) &&
           VK_OK(vkCreateFence(device->handle, &fence, NULL, &device->fence));
}

bool device_open(struct device *device, const struct gpu *gpu)
{
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = gpu->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    device->gpu = gpu;
    if (!VK_OK(vkCreateDevice(gpu->physical, &info, NULL, &device->handle)))
        return false;
    vkGetDeviceQueue(device->handle, gpu->family, 0, &device->queue);
    return open_commands(device);
}

void device_close(struct device *device)
{
    if (!device->handle)
        return;
    vkDestroyFence(device->handle, device->fence, NULL);
    vkDestroyCommandPool(device->handle, device->pool, NULL);
    vkDestroyDevice(device->handle, NULL);
}

bool device_record(struct device *device)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!device->recording)
        device->recording = VK_OK(vkBeginCommandBuffer(device->commands, &info));
    return device->recording;
}

bool device_finish(struct device *device, struct finish_report *report)
{
    *report = (struct finish_report){.active = device->recording};
    if (!device->recording)
        return true;
    device->recording = false;
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &device->commands};
    uint64_t start_us = wtrace_clock_us();
    if (!VK_OK(vkEndCommandBuffer(device->commands)) ||
        !VK_OK(vkQueueSubmit(device->queue, 1, &submit, device->fence)))
        return false;
    uint64_t submitted_us = wtrace_clock_us();
    if (!VK_OK(vkWaitForFences(device->handle, 1, &device->fence, VK_TRUE, UINT64_MAX)))
        return false;
    report->submit_us = submitted_us - start_us;
    report->wait_us = wtrace_clock_us() - submitted_us;
    return VK_OK(vkResetFences(device->handle, 1, &device->fence)) &&
           VK_OK(vkResetCommandPool(device->handle, device->pool, 0));
}

bool device_allocate(const struct device *device, VkMemoryRequirements needs,
                     VkMemoryPropertyFlags flags, VkDeviceMemory *memory)
{
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(device->gpu->physical, &kinds);
    for (uint32_t i = 0; i < kinds.memoryTypeCount; i++) {
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .allocationSize = needs.size, .memoryTypeIndex = i};
        if (needs.memoryTypeBits >> i & 1 && (kinds.memoryTypes[i].propertyFlags & flags) == flags)
            return VK_OK(vkAllocateMemory(device->handle, &info, NULL, memory));
    }
    return FAIL("%s has no memory with the flags %#x", device->gpu->properties.deviceName, flags);
}

bool buffer_open(struct buffer *buffer, const struct device *device, VkDeviceSize size,
                 VkBufferUsageFlags usage)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    VkMemoryRequirements needs;
    if (!VK_OK(vkCreateBuffer(device->handle, &info, NULL, &buffer->handle)))
        return false;
    vkGetBufferMemoryRequirements(device->handle, buffer->handle, &needs);
    return device_allocate(device, needs,
                           VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                               VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                           &buffer->memory) &&
           VK_OK(vkBindBufferMemory(device->handle, buffer->handle, buffer->memory, 0)) &&
           VK_OK(vkMapMemory(device->handle, buffer->memory, 0, size, 0, &buffer->bytes));
}

void buffer_close(struct buffer *buffer, const struct device *device)
{
    vkDestroyBuffer(device->handle, buffer->handle, NULL);
    vkFreeMemory(device->handle, buffer->memory, NULL);
}
