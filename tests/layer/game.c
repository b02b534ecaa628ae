/* A program that knows nothing of wtrace. Usage: layer_game fifo|immediate
 *
 * It opens and closes two probing devices, keeps another open and idle, and presents 30 frames:
 *   10-19  three threads each build 4 graphics and 4 compute pipelines, while it goes on presenting
 *   22     the render thread builds one of each
 *   25-29  a new thread presents, and builds one of each in frame 27
 */
#include <pthread.h>
#include <string.h>

#include "renderer/pipeline.h"
#include "tests/layer/window.h"

#define BUILDERS 3
#define ROUNDS 4

static struct window window;
static struct spirv vertex, fragment, compute;

static struct spirv compile(shaderc_shader_kind kind, const char *glsl)
{
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(compiler, glsl, strlen(glsl), kind, "game", "main", NULL);
    struct spirv code =
        spirv_copy(shaderc_result_get_bytes(result), shaderc_result_get_length(result));
    shaderc_result_release(result);
    shaderc_compiler_release(compiler);
    return code;
}

static VkRenderPass make_pass(VkDevice device)
{
    VkAttachmentDescription2 colour = {
        VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2, .format = VK_FORMAT_B8G8R8A8_UNORM,
        .samples = VK_SAMPLE_COUNT_1_BIT, .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkAttachmentReference2 use = {VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2,
                                  .layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription2 subpass = {VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                     .colorAttachmentCount = 1, .pColorAttachments = &use};
    VkRenderPassCreateInfo2 info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                    .attachmentCount = 1, .pAttachments = &colour,
                                    .subpassCount = 1, .pSubpasses = &subpass};
    VkRenderPass pass;
    MUST(vkCreateRenderPass2(device, &info, NULL, &pass));
    return pass;
}

static void build_compute(VkDevice device, VkPipelineLayout layout)
{
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = layout};
    VkPipeline pipeline;
    if (!pipeline_make_module(device, compute, &info.stage.module))
        exit(1);
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyShaderModule(device, info.stage.module, NULL);
}

/* Three modules, a layout, a render pass and two pipelines. */
static void build_both(void)
{
    VkDevice device = window.context.device;
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    struct pipeline_recipe recipe = {.pass = make_pass(device)};
    struct pipeline pipeline = {0};
    MUST(vkCreatePipelineLayout(device, &layout, NULL, &pipeline.layout));
    if (!pipeline_make_module(device, vertex, &recipe.vertex) ||
        !pipeline_make_module(device, fragment, &recipe.fragment) ||
        !pipeline_make(&pipeline, device, &recipe))
        exit(1);
    build_compute(device, pipeline.layout);
    pipeline_destroy(&pipeline, device);
    vkDestroyShaderModule(device, recipe.vertex, NULL);
    vkDestroyShaderModule(device, recipe.fragment, NULL);
    vkDestroyRenderPass(device, recipe.pass, NULL);
}

static void present(int frames)
{
    while (frames--)
        window_present(&window);
}

static void *build_rounds(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        build_both();
    return unused;
}

static void *take_over(void *unused)
{
    present(2);
    build_both();
    present(3);
    return unused;
}

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, NULL))
        exit(!FAIL("cannot start a thread"));
    return thread;
}

static void play(void)
{
    pthread_t builders[BUILDERS];
    present(10);
    for (int i = 0; i < BUILDERS; i++)
        builders[i] = start(build_rounds);
    present(9);
    for (int i = 0; i < BUILDERS; i++)
        pthread_join(builders[i], NULL);
    present(3);
    build_both();
    present(3);
    pthread_join(start(take_over), NULL);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    vertex = compile(shaderc_vertex_shader, "#version 450\nvoid main() { gl_Position = vec4(1); }");
    fragment =
        compile(shaderc_fragment_shader,
                "#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(1); }");
    compute = compile(shaderc_compute_shader, "#version 450\nvoid main() {}");

    context_close(context_open(false));
    context_close(context_open(true));
    struct context idle = context_open(false);
    if (vkGetDeviceProcAddr(idle.device, "vkQueuePresentKHR"))
        return !FAIL("a device without swapchains offers vkQueuePresentKHR");
    window_open(&window, strcmp(argv[1], "fifo") == 0 ? VK_PRESENT_MODE_FIFO_KHR
                                                      : VK_PRESENT_MODE_IMMEDIATE_KHR);
    if (vkGetDeviceProcAddr(window.context.device, "vkWaitForPresentKHR"))
        return !FAIL("the device offers an extension that was not enabled");
    play();
    context_close(idle);
    window_close(&window);
    return 0;
}
