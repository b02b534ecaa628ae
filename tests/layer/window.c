#include "tests/layer/window.h"

#include <vulkan/vulkan_xcb.h>

#define SIDE 32

struct context context_open(bool can_present)
{
    struct context context;
    const char *extensions[] = {VK_KHR_SURFACE_EXTENSION_NAME, VK_KHR_XCB_SURFACE_EXTENSION_NAME,
                                VK_KHR_SWAPCHAIN_EXTENSION_NAME};
    VkApplicationInfo version = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                 .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &version, .enabledExtensionCount = 2,
                                     .ppEnabledExtensionNames = extensions};
    MUST(vkCreateInstance(&instance, NULL, &context.instance));
    MUST(vkEnumeratePhysicalDevices(context.instance, &(uint32_t){1}, &context.physical));
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue, .enabledExtensionCount = can_present,
                                 .ppEnabledExtensionNames = extensions + 2};
    MUST(vkCreateDevice(context.physical, &device, NULL, &context.device));
    return context;
}

void context_close(struct context context)
{
    vkDestroyDevice(context.device, NULL);
    vkDestroyInstance(context.instance, NULL);
}

static void open_surface(struct window *window)
{
    xcb_connection_t *connection = window->connection = xcb_connect(NULL, NULL);
    if (xcb_connection_has_error(connection))
        exit(!FAIL("cannot open the display"));
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    VkXcbSurfaceCreateInfoKHR info = {VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                                      .connection = connection,
                                      .window = xcb_generate_id(connection)};
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, info.window, screen->root, 0, 0, SIDE, SIDE,
                      0, XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
    xcb_map_window(connection, info.window);
    MUST(vkCreateXcbSurfaceKHR(window->context.instance, &info, NULL, &window->surface));
}

static void open_swapchain(struct window *window, VkPresentModeKHR mode)
{
    VkDevice device = window->context.device;
    VkSwapchainCreateInfoKHR info = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .surface = window->surface,
                                     .minImageCount = 3,
                                     .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                     .imageExtent = {SIDE, SIDE},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = mode};
    uint32_t count;
    MUST(vkCreateSwapchainKHR(device, &info, NULL, &window->swapchain));
    MUST(vkGetSwapchainImagesKHR(device, window->swapchain, &count, NULL));
    if (count > sizeof window->images / sizeof(VkImage))
        exit(!FAIL("the swapchain has %u images", count));
    MUST(vkGetSwapchainImagesKHR(device, window->swapchain, &count, window->images));
}

void window_open(struct window *window, VkPresentModeKHR mode)
{
    window->context = context_open(true);
    VkDevice device = window->context.device;
    open_surface(window);
    open_swapchain(window, mode);
    vkGetDeviceQueue(device, 0, 0, &window->queue);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    MUST(vkCreateFence(device, &fence, NULL, &window->fence));
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    MUST(vkCreateCommandPool(device, &pool, NULL, &window->pool));
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = window->pool, .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers(device, &commands, &window->commands));
}

void window_close(struct window *window)
{
    VkDevice device = window->context.device;
    MUST(vkDeviceWaitIdle(device));
    vkDestroyCommandPool(device, window->pool, NULL);
    vkDestroyFence(device, window->fence, NULL);
    vkDestroySwapchainKHR(device, window->swapchain, NULL);
    vkDestroySurfaceKHR(window->context.instance, window->surface, NULL);
    context_close(window->context);
    xcb_disconnect(window->connection);
}

static void make_presentable(const struct window *window, VkImage image)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &window->commands};
    MUST(vkBeginCommandBuffer(window->commands, &begin));
    vkCmdPipelineBarrier(window->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    MUST(vkEndCommandBuffer(window->commands));
    MUST(vkQueueSubmit(window->queue, 1, &submit, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(window->queue));
}

void window_present(struct window *window)
{
    VkDevice device = window->context.device;
    uint32_t index;
    MUST(vkAcquireNextImageKHR(device, window->swapchain, UINT64_MAX, VK_NULL_HANDLE, window->fence,
                               &index));
    MUST(vkWaitForFences(device, 1, &window->fence, VK_TRUE, 0));
    MUST(vkWaitForFences(device, 1, &window->fence, VK_TRUE, UINT64_MAX));
    MUST(vkResetFences(device, 1, &window->fence));
    make_presentable(window, window->images[index]);
    VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                             .pSwapchains = &window->swapchain, .pImageIndices = &index};
    MUST(vkQueuePresentKHR(window->queue, &info));
}
