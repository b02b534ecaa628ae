/* Only in sanitizer builds. The Vulkan loader unloads the drivers with the instance, and what their
 * globals pointed to would then look like our leaks. So here nothing is ever unloaded. */
#include <dlfcn.h>

int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
