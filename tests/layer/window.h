/* The least that it takes to present to an X11 window. Any failure ends the program. */
#ifndef TESTS_LAYER_WINDOW_H
#define TESTS_LAYER_WINDOW_H

#include <stdlib.h>
#include <xcb/xcb.h>

#include "renderer/error.h"

#define MUST(call) (VK_OK(call) ? (void)0 : exit(1))

/* An instance and a device of its own. */
struct context {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
};

struct window {
    struct context context;
    xcb_connection_t *connection;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkImage images[8];
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
};

struct context context_open(bool can_present);
void context_close(struct context context);

void window_open(struct window *window, VkPresentModeKHR mode);
void window_close(struct window *window);

/* One acquire, one poll and one wait for its fence, one wait for the queue, and one present. */
void window_present(struct window *window);

#endif
