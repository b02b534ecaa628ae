/* How the renderer reports a failure. The function that meets one prints it, and it and its
 * callers return false or NULL. */
#ifndef RENDERER_ERROR_H
#define RENDERER_ERROR_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

/* Prints one line on standard error. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
void complain_of_vulkan(VkResult result, const char *call);

#define FAIL(...) (complain(__VA_ARGS__), false)

static inline bool vulkan_succeeded(VkResult result, const char *call)
{
    if (result < 0)
        complain_of_vulkan(result, call);
    return result >= 0;
}

#define VK_OK(call) vulkan_succeeded(call, #call)

#endif
