#include "renderer/pipeline.h"

#include "renderer/error.h"
#include "renderer/scene.h"

bool pipeline_make_module(VkDevice device, struct spirv code, VkShaderModule *module)
{
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code.bytes, .pCode = code.words};
    return VK_OK(vkCreateShaderModule(device, &info, NULL, module));
}

bool pipeline_make_layout(struct pipeline *pipeline, VkDevice device, VkDescriptorSetLayout set)
{
    VkPushConstantRange placement = {VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(struct placement)};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set,
        .pushConstantRangeCount = 1, .pPushConstantRanges = &placement};
    return VK_OK(vkCreatePipelineLayout(device, &info, NULL, &pipeline->layout));
}

/* Colours are premultiplied. The sky replaces, a halo adds and an orb covers. */
static VkPipelineColorBlendAttachmentState blending(enum combiner_shape shape)
{
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = shape != COMBINER_SKY,
        .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstColorBlendFactor =
            shape == COMBINER_HALO ? VK_BLEND_FACTOR_ONE : VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                          VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
}

static VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits bit, VkShaderModule module)
{
    return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = bit, .module = module, .pName = "main"};
}

static const VkPipelineVertexInputStateCreateInfo no_vertex_input = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
static const VkPipelineInputAssemblyStateCreateInfo strip = {
    VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
static const VkPipelineViewportStateCreateInfo one_viewport = {
    VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
static const VkPipelineRasterizationStateCreateInfo filled = {
    VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
static const VkPipelineMultisampleStateCreateInfo one_sample = {
    VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
static const VkPipelineDynamicStateCreateInfo any_size = {
    VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 2,
    .pDynamicStates =
        (const VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};

bool pipeline_make(struct pipeline *pipeline, VkDevice device, const struct pipeline_recipe *recipe)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        stage(VK_SHADER_STAGE_VERTEX_BIT, recipe->vertex),
        stage(VK_SHADER_STAGE_FRAGMENT_BIT, recipe->fragment)};
    VkPipelineColorBlendAttachmentState attachment = blending(recipe->shape);
    VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
        .pAttachments = &attachment};
    VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &no_vertex_input,
                                         .pInputAssemblyState = &strip,
                                         .pViewportState = &one_viewport,
                                         .pRasterizationState = &filled,
                                         .pMultisampleState = &one_sample,
                                         .pColorBlendState = &blend,
                                         .pDynamicState = &any_size,
                                         .layout = pipeline->layout,
                                         .renderPass = recipe->pass};
    return VK_OK(
        vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle));
}

void pipeline_destroy(struct pipeline *pipeline, VkDevice device)
{
    vkDestroyPipeline(device, pipeline->handle, NULL);
    vkDestroyPipelineLayout(device, pipeline->layout, NULL);
    *pipeline = (struct pipeline){0};
}
