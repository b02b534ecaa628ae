#include "renderer/target.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <string.h>

#include "renderer/error.h"

#define DRAWING_STAGE VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT
#define DRAWING_ACCESS (VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT)
#define DRAWING_LAYOUT VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static void change_layout(const struct target *target, VkImageLayout from, VkImageLayout to,
                          VkPipelineStageFlags next_stage, VkAccessFlags next_access)
{
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                    .dstAccessMask = next_access,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = target->image,
                                    .subresourceRange = whole_image};
    vkCmdPipelineBarrier(target->device->commands, DRAWING_STAGE, next_stage, 0, 0, NULL, 0, NULL,
                         1, &barrier);
}

static bool open_image(struct target *target)
{
    VkDevice device = target->device->handle;
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = TARGET_FORMAT,
                              .extent = {target->size.width, target->size.height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    VkMemoryRequirements needs;
    if (!VK_OK(vkCreateImage(device, &info, NULL, &target->image)))
        return false;
    vkGetImageMemoryRequirements(device, target->image, &needs);
    return device_allocate(target->device, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                           &target->memory) &&
           VK_OK(vkBindImageMemory(device, target->image, target->memory, 0));
}

bool target_open(struct target *target, struct device *device, VkExtent2D size)
{
    target->device = device;
    target->size = size;
    if (!open_image(target) || !device_record(device))
        return false;
    change_layout(target, VK_IMAGE_LAYOUT_UNDEFINED, DRAWING_LAYOUT, DRAWING_STAGE, DRAWING_ACCESS);
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = target->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = TARGET_FORMAT,
                                  .subresourceRange = whole_image};
    return VK_OK(vkCreateImageView(device->handle, &view, NULL, &target->view));
}

void target_close(struct target *target)
{
    if (!target->device)
        return;
    VkDevice device = target->device->handle;
    vkDestroyFramebuffer(device, target->framebuffer, NULL);
    vkDestroyRenderPass(device, target->pass, NULL);
    vkDestroyImageView(device, target->view, NULL);
    vkDestroyImage(device, target->image, NULL);
    vkFreeMemory(device, target->memory, NULL);
}

static bool open_pass(struct target *target)
{
    VkAttachmentDescription attachment = {.format = TARGET_FORMAT,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                          .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                          .initialLayout = DRAWING_LAYOUT,
                                          .finalLayout = DRAWING_LAYOUT};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments =
                                        &(VkAttachmentReference){0, DRAWING_LAYOUT}};
    VkSubpassDependency after_last_pass = {.srcSubpass = VK_SUBPASS_EXTERNAL,
                                           .srcStageMask = DRAWING_STAGE,
                                           .dstStageMask = DRAWING_STAGE,
                                           .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                           .dstAccessMask = DRAWING_ACCESS};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass,
                                   .dependencyCount = 1,
                                   .pDependencies = &after_last_pass};
    return VK_OK(vkCreateRenderPass(target->device->handle, &info, NULL, &target->pass));
}

static bool open_framebuffer(struct target *target)
{
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = target->pass,
                                    .attachmentCount = 1,
                                    .pAttachments = &target->view,
                                    .width = target->size.width,
                                    .height = target->size.height,
                                    .layers = 1};
    return VK_OK(vkCreateFramebuffer(target->device->handle, &info, NULL, &target->framebuffer));
}

VkRenderPass target_render_pass(struct target *target)
{
    bool ready = target->pass || (open_pass(target) && open_framebuffer(target));
    return ready ? target->pass : VK_NULL_HANDLE;
}

void target_begin_pass(const struct target *target)
{
    VkCommandBuffer commands = target->device->commands;
    VkRenderPassBeginInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = target->pass, .framebuffer = target->framebuffer,
                                  .renderArea.extent = target->size};
    VkViewport viewport = {0, 0, (float)target->size.width, (float)target->size.height, 0, 1};
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdSetScissor(commands, 0, 1, &info.renderArea);
}

static bool read_back(const struct target *target, const struct buffer *pixels)
{
    struct device *device = target->device;
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {target->size.width, target->size.height, 1}};
    VkMemoryBarrier for_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    if (!device_record(device))
        return false;
    change_layout(target, DRAWING_LAYOUT, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                  VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT);
    vkCmdCopyImageToBuffer(device->commands, target->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           pixels->handle, 1, &all);
    vkCmdPipelineBarrier(device->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &for_host, 0, NULL, 0, NULL);
    return device_finish(device, &(struct finish_report){0});
}

/* png_image_write_to_file() would remove the path after a failure, even a device's. */
static bool write_png(const char *path, VkExtent2D size, const void *pixels)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = size.width,
                       .height = size.height,
                       .format = PNG_FORMAT_RGBA};
    FILE *file = fopen(path, "we");
    bool written = file && png_image_write_to_stdio(&image, file, 0, pixels, 0, NULL);
    if (!file || fclose(file) || !written)
        return FAIL("cannot write %s: %s", path, strerror(errno));
    return true;
}

bool target_save_png(const struct target *target, const char *path)
{
    struct buffer pixels = {0};
    VkDeviceSize bytes = (VkDeviceSize)target->size.width * target->size.height * 4;
    bool ok = buffer_open(&pixels, target->device, bytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT) &&
              read_back(target, &pixels) && write_png(path, target->size, pixels.bytes);
    buffer_close(&pixels, target->device);
    return ok;
}
