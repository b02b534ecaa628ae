#include "renderer/warmer.h"

static bool draw_once(struct canvas *spare, const struct pipeline_recipe *recipe)
{
    VkDevice device = spare->device.handle;
    struct pipeline pipeline = {0};
    struct draw draw = {.state = &(struct combiner){.warp = 0}, .placement.radius = {1, 1}};
    bool ok = pipeline_make_layout(&pipeline, device, spare->uniforms.layout) &&
              pipeline_make(&pipeline, device, recipe) &&
              canvas_draw(spare, &pipeline, &draw, uniforms_size(true)) &&
              canvas_finish(spare, &(struct finish_report){0});
    pipeline_destroy(&pipeline, device);
    return ok;
}

bool warm_pipeline(struct canvas *spare, const struct gpu *gpu, struct spirv vertex,
                   struct spirv fragment, enum combiner_shape shape)
{
    if (gpu->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
        return true;
    /* Opened here, so that the driver's queue thread inherits the worker's name. */
    if (!spare->device.gpu &&
        !(canvas_open(spare, gpu, (VkExtent2D){4, 4}) && target_render_pass(&spare->target)))
        return false;
    if (!spare->target.framebuffer) /* an earlier call failed to open it */
        return false;
    VkDevice device = spare->device.handle;
    struct pipeline_recipe recipe = {.pass = spare->target.pass, .shape = shape};
    bool ok = pipeline_make_module(device, vertex, &recipe.vertex) &&
              pipeline_make_module(device, fragment, &recipe.fragment) && draw_once(spare, &recipe);
    vkDestroyShaderModule(device, recipe.vertex, NULL);
    vkDestroyShaderModule(device, recipe.fragment, NULL);
    return ok;
}
