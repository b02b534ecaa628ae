/* Hooks for the calls that make things: modules, layouts, render passes and pipelines. */
#include <xxhash.h>

#include "usdt/layer/chain.h"
#include "usdt/layer/recorder.h"

/* An event whose a and b are its start and end. */
static struct wtrace_event_data span_begin(enum wtrace_event_type type)
{
    return (struct wtrace_event_data){.type = (uint16_t)type, .a = recorder_stamp()};
}

static VkResult span_end(struct wtrace_event_data span, VkResult result)
{
    if (span.a) {
        span.b = wtrace_clock_us();
        recorder_event(span);
    }
    return result;
}

VkResult hook_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    struct wtrace_event_data span = span_begin(WTRACE_WARM_MODULE);
    VkResult result = chain_of(device)->CreateShaderModule(device, info, allocator, module);
    if (span.a && result == VK_SUCCESS) {
        span.c = info->codeSize;
        span.d = span.shader_hash = XXH3_64bits(info->pCode, info->codeSize);
        recorder_name_module((uint64_t)*module, span.shader_hash);
    }
    return span_end(span, result);
}

VkResult hook_CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkPipelineLayout *layout)
{
    struct wtrace_event_data span = span_begin(WTRACE_LAYOUT_CREATION);
    return span_end(span, chain_of(device)->CreatePipelineLayout(device, info, allocator, layout));
}

/* Keeps the first colour format in c, and the first depth or stencil format in d. */
static void note_format(struct wtrace_event_data *span, VkFormat format)
{
    bool depth = format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    uint64_t *field = depth ? &span->d : &span->c;
    if (!*field)
        *field = format;
}

#define RENDER_PASS_HOOK(name, Info)                                                  \
    VkResult hook_##name(VkDevice device, const Info *info,                           \
                         const VkAllocationCallbacks *allocator, VkRenderPass *pass)  \
    {                                                                                 \
        struct wtrace_event_data span = span_begin(WTRACE_RENDER_PASS);               \
        for (uint32_t i = 0; span.a && i < info->attachmentCount; i++)                \
            note_format(&span, info->pAttachments[i].format);                         \
        return span_end(span, chain_of(device)->name(device, info, allocator, pass)); \
    }

RENDER_PASS_HOOK(CreateRenderPass, VkRenderPassCreateInfo)
RENDER_PASS_HOOK(CreateRenderPass2, VkRenderPassCreateInfo2)
RENDER_PASS_HOOK(CreateRenderPass2KHR, VkRenderPassCreateInfo2)

static uint64_t stage_hash(const VkPipelineShaderStageCreateInfo *stage)
{
    if (stage->module)
        return recorder_module_hash((uint64_t)stage->module);
    const VkShaderModuleCreateInfo *code =
        find_extension(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    return code ? XXH3_64bits(code->pCode, code->codeSize) : 0;
}

/* A pipeline is named by its shaders, so that two runs agree, and only if all are known. */
static void note_stages(struct wtrace_event_data *span,
                        const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    bool known = true;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t hash = stage_hash(&stages[i]);
        known = known && hash;
        span->pipeline_hash =
            known ? XXH3_64bits_withSeed(&hash, sizeof hash, span->pipeline_hash) : 0;
        if (i == 0 || stages[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT)
            span->shader_hash = hash;
    }
}

/* Vulkan ignores pStages in a pipeline library without shaders, so it may hold anything. */
static bool has_stages(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *part =
        find_extension(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (part)
        return part->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                              VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    const VkPipelineLibraryCreateInfoKHR *linked =
        find_extension(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    return !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) && !(linked && linked->libraryCount);
}

/* One call is one event, named after its first pipeline: a driver builds a batch as a whole. */
struct build {
    struct wtrace_event_data span;
    struct wtrace_compile job;
};

static void build_begin(struct build *build, enum wtrace_stage kind,
                        const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    build->span = span_begin(WTRACE_PIPELINE_CREATION);
    if (build->span.a)
        note_stages(&build->span, stages, count);
    build->job =
        (struct wtrace_compile){WTRACE_JOB_PIPELINE, kind, .hash = build->span.pipeline_hash};
    recorder_build_begin(&build->job);
}

static VkResult build_end(struct build *build, VkResult result)
{
    recorder_build_end(&build->job);
    return span_end(build->span, result);
}

VkResult hook_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                      const VkGraphicsPipelineCreateInfo *infos,
                                      const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct build build;
    bool named = count && has_stages(infos);
    build_begin(&build, WTRACE_FRAGMENT, named ? infos->pStages : NULL,
                named ? infos->stageCount : 0);
    return build_end(&build, chain_of(device)->CreateGraphicsPipelines(device, cache, count, infos,
                                                                       allocator, made));
}

VkResult hook_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                     const VkComputePipelineCreateInfo *infos,
                                     const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct build build;
    build_begin(&build, WTRACE_COMPUTE, count ? &infos->stage : NULL, count ? 1 : 0);
    return build_end(&build, chain_of(device)->CreateComputePipelines(device, cache, count, infos,
                                                                      allocator, made));
}
