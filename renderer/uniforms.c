#include "renderer/uniforms.h"

#include <string.h>

#include "renderer/error.h"

/* Staging holds a full round of specialised draws, and this many ubershader blocks more. */
#define SPARE_BLOCKS 4

static VkDeviceSize aligned(const struct uniforms *uniforms, VkDeviceSize size)
{
    VkDeviceSize unit = uniforms->device->gpu->properties.limits.minUniformBufferOffsetAlignment;
    return (size + unit - 1) / unit * unit;
}

static bool open_sets(struct uniforms *uniforms)
{
    VkDevice device = uniforms->device->handle;
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1,
                                            VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .bindingCount = 1, .pBindings = &binding};
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, UNIFORM_SETS};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = UNIFORM_SETS, .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    if (!VK_OK(vkCreateDescriptorSetLayout(device, &layout, NULL, &uniforms->layout)) ||
        !VK_OK(vkCreateDescriptorPool(device, &pool, NULL, &uniforms->pool)))
        return false;
    VkDescriptorSetLayout layouts[UNIFORM_SETS];
    for (int i = 0; i < UNIFORM_SETS; i++)
        layouts[i] = uniforms->layout;
    VkDescriptorSetAllocateInfo sets = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = uniforms->pool,
                                        .descriptorSetCount = UNIFORM_SETS, .pSetLayouts = layouts};
    return VK_OK(vkAllocateDescriptorSets(device, &sets, uniforms->sets));
}

bool uniforms_open(struct uniforms *uniforms, const struct device *device)
{
    uniforms->device = device;
    uniforms->capacity = UNIFORM_SETS * aligned(uniforms, uniforms_size(false)) +
                         SPARE_BLOCKS * aligned(uniforms, uniforms_size(true));
    return open_sets(uniforms) && buffer_open(&uniforms->staging, device, uniforms->capacity,
                                              VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
}

void uniforms_close(struct uniforms *uniforms)
{
    if (!uniforms->device)
        return;
    buffer_close(&uniforms->staging, uniforms->device);
    vkDestroyDescriptorPool(uniforms->device->handle, uniforms->pool, NULL);
    vkDestroyDescriptorSetLayout(uniforms->device->handle, uniforms->layout, NULL);
}

struct shortage uniforms_shortage(const struct uniforms *uniforms, size_t size)
{
    if (uniforms->sets_used == UNIFORM_SETS)
        return (struct shortage){WTRACE_SHORTAGE_DESCRIPTOR_SET, uniforms->sets_used, UNIFORM_SETS};
    if (uniforms->bytes_used + size > uniforms->capacity)
        return (struct shortage){WTRACE_SHORTAGE_UNIFORM_STAGING, size, uniforms->capacity};
    return (struct shortage){.kind = WTRACE_SHORTAGE_NONE};
}

VkDescriptorSet uniforms_upload(struct uniforms *uniforms, const struct uniform_block *block,
                                size_t size)
{
    VkDescriptorBufferInfo piece = {uniforms->staging.handle, uniforms->bytes_used, size};
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = uniforms->sets[uniforms->sets_used++],
        .descriptorCount = 1, .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        .pBufferInfo = &piece};
    memcpy((char *)uniforms->staging.bytes + piece.offset, block, size);
    uniforms->bytes_used += aligned(uniforms, size);
    vkUpdateDescriptorSets(uniforms->device->handle, 1, &write, 0, NULL);
    return write.dstSet;
}

void uniforms_roll_over(struct uniforms *uniforms)
{
    uniforms->sets_used = 0;
    uniforms->bytes_used = 0;
}
