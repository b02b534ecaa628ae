/* What the Vulkan loader calls: joins the chain of each instance and device, and hands out hooks.
 */
#include <string.h>

#include "usdt/layer/chain.h"
#include "usdt/layer/recorder.h"

#include <vulkan/vk_layer.h>

#define INTERFACE_VERSION 2

/* The loader's two create-info structs begin alike, up to `function`. */
static void *find_link(const void *extensions, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *info = extensions;
    while (info && !(info->sType == type && info->function == VK_LAYER_LINK_INFO))
        info = info->pNext;
    return (void *)info;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)next(NULL, "vkCreateInstance");
    VkResult result = create(info, allocator, instance);
    if (result != VK_SUCCESS)
        return result;

    PFN_vkDestroyInstance destroy = (PFN_vkDestroyInstance)next(*instance, "vkDestroyInstance");
    struct chain *chain = chain_add(*instance);
    if (!chain) {
        destroy(*instance, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    chain->instance = *instance;
    chain->GetInstanceProcAddr = next;
    chain->DestroyInstance = destroy;
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
    if (!instance)
        return;
    struct chain *chain = chain_of(instance);
    PFN_vkDestroyInstance destroy = chain->DestroyInstance;
    chain_remove(chain);
    destroy(instance, allocator);
}

static bool can_present(const VkDeviceCreateInfo *info)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(info->ppEnabledExtensionNames[i], VK_KHR_SWAPCHAIN_EXTENSION_NAME) == 0)
            return true;
    return false;
}

static void load_next(struct chain *chain, VkDevice device, PFN_vkGetDeviceProcAddr next)
{
    chain->GetDeviceProcAddr = next;
#define LOAD(name) chain->name = (PFN_vk##name)next(device, "vk" #name);
    LOAD(DestroyDevice)
    LAYER_HOOKS(LOAD)
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const struct chain *parent = chain_of(physical);
    if (!link || !parent)
        return VK_ERROR_INITIALIZATION_FAILED;
    VkLayerDeviceLink next = *link->u.pLayerInfo;
    link->u.pLayerInfo = next.pNext;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next.pfnNextGetInstanceProcAddr(parent->instance, "vkCreateDevice");
    VkResult result = create(physical, info, allocator, device);
    if (result != VK_SUCCESS)
        return result;

    struct chain *chain = chain_add(*device);
    if (!chain) {
        ((PFN_vkDestroyDevice)next.pfnNextGetDeviceProcAddr(*device, "vkDestroyDevice"))(*device,
                                                                                         allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    load_next(chain, *device, next.pfnNextGetDeviceProcAddr);
    chain->presents = can_present(info);
    if (chain->presents)
        recorder_device_created();
    return VK_SUCCESS;
}

static void destroy_device(VkDevice device, const VkAllocationCallbacks *allocator)
{
    if (!device)
        return;
    struct chain *chain = chain_of(device);
    PFN_vkDestroyDevice destroy = chain->DestroyDevice;
    chain_remove(chain);
    destroy(device, allocator);
}

#define OFFER(call, function)          \
    if (strcmp(name, "vk" #call) == 0) \
        return (PFN_vkVoidFunction)(function);

static PFN_vkVoidFunction hook_or(const char *name, PFN_vkVoidFunction next)
{
#define OFFER_HOOK(call) OFFER(call, hook_##call)
    LAYER_HOOKS(OFFER_HOOK)
    return next;
}

static PFN_vkVoidFunction get_device_proc(VkDevice device, const char *name)
{
    OFFER(GetDeviceProcAddr, get_device_proc)
    OFFER(DestroyDevice, destroy_device)
    const struct chain *chain = device ? chain_of(device) : NULL;
    PFN_vkVoidFunction next = chain ? chain->GetDeviceProcAddr(device, name) : NULL;
    /* A call that the device lacks must stay NULL: programs test for features that way. */
    return next && chain->presents ? hook_or(name, next) : next;
}

static PFN_vkVoidFunction get_instance_proc(VkInstance instance, const char *name)
{
    OFFER(GetInstanceProcAddr, get_instance_proc)
    OFFER(GetDeviceProcAddr, get_device_proc)
    OFFER(CreateInstance, create_instance)
    OFFER(DestroyInstance, destroy_instance)
    OFFER(CreateDevice, create_device)
    const struct chain *chain = instance ? chain_of(instance) : NULL;
    return chain ? chain->GetInstanceProcAddr(instance, name) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < INTERFACE_VERSION)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = INTERFACE_VERSION;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_proc;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
