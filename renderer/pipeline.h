/* Makes shader modules, layouts and graphics pipelines, on any device and any thread. */
#ifndef RENDERER_PIPELINE_H
#define RENDERER_PIPELINE_H

#include <vulkan/vulkan.h>

#include "renderer/combiner.h"
#include "renderer/spirv.h"

struct pipeline {
    VkPipelineLayout layout;
    VkPipeline handle;
};

struct pipeline_recipe {
    VkShaderModule vertex, fragment;
    VkRenderPass pass;
    enum combiner_shape shape; /* picks the blend state */
};

bool pipeline_make_module(VkDevice device, struct spirv code, VkShaderModule *module);
bool pipeline_make_layout(struct pipeline *pipeline, VkDevice device, VkDescriptorSetLayout set);

/* The pipeline must have its layout. */
bool pipeline_make(struct pipeline *pipeline, VkDevice device,
                   const struct pipeline_recipe *recipe);

/* Leaves it zeroed. */
void pipeline_destroy(struct pipeline *pipeline, VkDevice device);

#endif
