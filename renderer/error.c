#include "renderer/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("wtrace-renderer: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}

static const char *explain(VkResult result)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "out of device memory; try a smaller --width and --height";
    case VK_ERROR_DEVICE_LOST:
        return "the device was lost";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "a requested layer is not installed";
    case VK_ERROR_INITIALIZATION_FAILED:
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "no working Vulkan driver; mesa-vulkan-drivers has one that needs no GPU";
    default:
        return "the driver refused";
    }
}

void complain_of_vulkan(VkResult result, const char *call)
{
    complain("%.*s failed (VkResult %d): %s", (int)strcspn(call, "("), call, result,
             explain(result));
}
