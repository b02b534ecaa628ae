/* The staging buffer and the descriptor sets that carry combiner uniforms. Each upload takes a
 * piece of the one and one of the others, until a finish rolls both over. */
#ifndef RENDERER_UNIFORMS_H
#define RENDERER_UNIFORMS_H

#include <wtrace.h>

#include "renderer/combiner.h"
#include "renderer/device.h"

#define UNIFORM_SETS 128

/* A specialised shader reads only the constants. */
struct uniform_block {
    struct combiner_constants constants;
    struct combiner_controls controls;
};

struct uniforms {
    const struct device *device;
    VkDescriptorSetLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet sets[UNIFORM_SETS];
    struct buffer staging;
    VkDeviceSize capacity, bytes_used;
    unsigned sets_used;
};

struct shortage {
    enum wtrace_shortage_kind kind;
    uint64_t asked, capacity;
};

bool uniforms_open(struct uniforms *uniforms, const struct device *device);
void uniforms_close(struct uniforms *uniforms);

static inline size_t uniforms_size(bool fallback)
{
    return fallback ? sizeof(struct uniform_block) : sizeof(struct combiner_constants);
}

/* What an upload of `size` bytes would run out of, if anything. */
struct shortage uniforms_shortage(const struct uniforms *uniforms, size_t size);

/* There must be no shortage. */
VkDescriptorSet uniforms_upload(struct uniforms *uniforms, const struct uniform_block *block,
                                size_t size);

/* Call when the device has finished with every upload. */
void uniforms_roll_over(struct uniforms *uniforms);

#endif
