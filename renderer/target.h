/* The image that is drawn into, with its render pass and framebuffer. */
#ifndef RENDERER_TARGET_H
#define RENDERER_TARGET_H

#include "renderer/device.h"

#define TARGET_FORMAT VK_FORMAT_R8G8B8A8_UNORM

struct target {
    struct device *device;
    VkExtent2D size;
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
};

bool target_open(struct target *target, struct device *device, VkExtent2D size);
void target_close(struct target *target);

/* Looks up the render pass, and makes it at the first call. NULL after a failure. */
VkRenderPass target_render_pass(struct target *target);

/* Records the pass's start. It keeps the picture, so a frame may take several passes. */
void target_begin_pass(const struct target *target);

/* Reads the picture back and saves it. Nothing may be drawn afterwards. */
bool target_save_png(const struct target *target, const char *path);

#endif
