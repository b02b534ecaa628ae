#include "renderer/canvas.h"

bool canvas_open(struct canvas *canvas, const struct gpu *gpu, VkExtent2D size)
{
    return device_open(&canvas->device, gpu) &&
           target_open(&canvas->target, &canvas->device, size) &&
           uniforms_open(&canvas->uniforms, &canvas->device);
}

void canvas_close(struct canvas *canvas)
{
    uniforms_close(&canvas->uniforms);
    target_close(&canvas->target);
    device_close(&canvas->device);
}

bool canvas_draw(struct canvas *canvas, const struct pipeline *pipeline, const struct draw *draw,
                 size_t upload)
{
    VkCommandBuffer commands = canvas->device.commands;
    if (!device_record(&canvas->device))
        return false;
    if (!canvas->bound)
        target_begin_pass(&canvas->target);
    if (canvas->bound != pipeline->handle)
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->handle);
    canvas->bound = pipeline->handle;
    if (upload) {
        struct uniform_block block = {draw->constants, draw->state->controls};
        VkDescriptorSet set = uniforms_upload(&canvas->uniforms, &block, upload);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->layout, 0, 1,
                                &set, 0, NULL);
    }
    vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_VERTEX_BIT, 0,
                       sizeof draw->placement, &draw->placement);
    vkCmdDraw(commands, 4, 1, 0, 0);
    return true;
}

bool canvas_finish(struct canvas *canvas, struct finish_report *report)
{
    if (canvas->bound)
        vkCmdEndRenderPass(canvas->device.commands);
    canvas->bound = VK_NULL_HANDLE;
    uniforms_roll_over(&canvas->uniforms);
    return device_finish(&canvas->device, report);
}
