/* Hooks for the calls that block: waits for the GPU, and the swapchain's. */
#include "usdt/layer/blocked.h"
#include "usdt/layer/chain.h"
#include "usdt/layer/recorder.h"

/* A poll is no wait, and a program that spins on one would flood the frame's events. */
static uint64_t wait_begin(uint64_t timeout)
{
    return timeout ? recorder_stamp() : 0;
}

static void log_finish(enum wtrace_finish_reason reason, uint64_t us)
{
    recorder_event((struct wtrace_event_data){.type = WTRACE_FINISH, .a = reason, .b = us});
}

static VkResult wait_end(uint64_t start_us, enum wtrace_finish_reason reason, VkResult result)
{
    if (start_us)
        log_finish(reason, wtrace_clock_us() - start_us);
    return result;
}

VkResult hook_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                            uint64_t timeout)
{
    uint64_t start_us = wait_begin(timeout);
    return wait_end(start_us, WTRACE_FINISH_STALLED,
                    chain_of(device)->WaitForFences(device, count, fences, all, timeout));
}

#define SEMAPHORE_HOOK(name)                                                                 \
    VkResult hook_##name(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) \
    {                                                                                        \
        uint64_t start_us = wait_begin(timeout);                                             \
        return wait_end(start_us, WTRACE_FINISH_STALLED,                                     \
                        chain_of(device)->name(device, info, timeout));                      \
    }

SEMAPHORE_HOOK(WaitSemaphores)
SEMAPHORE_HOOK(WaitSemaphoresKHR)

VkResult hook_QueueWaitIdle(VkQueue queue)
{
    uint64_t start_us = recorder_stamp();
    return wait_end(start_us, WTRACE_FINISH_FLUSH, chain_of(queue)->QueueWaitIdle(queue));
}

VkResult hook_DeviceWaitIdle(VkDevice device)
{
    uint64_t start_us = recorder_stamp();
    return wait_end(start_us, WTRACE_FINISH_FLUSH, chain_of(device)->DeviceWaitIdle(device));
}

/* A swapchain that finds the list full counts as having vsync, the default. */
static void replace_unsynced(struct chain *chain, VkSwapchainKHR from, VkSwapchainKHR to)
{
    for (int i = 0; i < CHAIN_SWAPCHAINS; i++)
        if (atomic_compare_exchange_strong(&chain->without_vsync[i], &(VkSwapchainKHR){from}, to))
            return;
}

static bool has_vsync(const struct chain *chain, VkSwapchainKHR swapchain)
{
    for (int i = 0; i < CHAIN_SWAPCHAINS; i++)
        if (chain->without_vsync[i] == swapchain)
            return false;
    return true;
}

static void set_mode(struct chain *chain, VkSwapchainKHR swapchain, VkPresentModeKHR mode)
{
    bool vsync = mode != VK_PRESENT_MODE_IMMEDIATE_KHR && mode != VK_PRESENT_MODE_MAILBOX_KHR;
    if (vsync != has_vsync(chain, swapchain))
        replace_unsynced(chain, vsync ? swapchain : VK_NULL_HANDLE,
                         vsync ? VK_NULL_HANDLE : swapchain);
}

VkResult hook_CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
    struct chain *chain = chain_of(device);
    VkResult result = chain->CreateSwapchainKHR(device, info, allocator, swapchain);
    if (result == VK_SUCCESS)
        set_mode(chain, *swapchain, info->presentMode);
    return result;
}

void hook_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR swapchain,
                              const VkAllocationCallbacks *allocator)
{
    struct chain *chain = chain_of(device);
    replace_unsynced(chain, swapchain, VK_NULL_HANDLE);
    chain->DestroySwapchainKHR(device, swapchain, allocator);
}

static void swapchain_wait_end(uint64_t start_us, enum wtrace_finish_reason reason,
                               const struct chain *chain, VkSwapchainKHR swapchain)
{
    if (!start_us)
        return;
    uint64_t us = wtrace_clock_us() - start_us;
    if (blocked_is_pacing(has_vsync(chain, swapchain), us))
        recorder_paced(us);
    else
        log_finish(reason, us);
}

VkResult hook_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                                  VkSemaphore semaphore, VkFence fence, uint32_t *image)
{
    const struct chain *chain = chain_of(device);
    uint64_t start_us = wait_begin(timeout);
    VkResult result =
        chain->AcquireNextImageKHR(device, swapchain, timeout, semaphore, fence, image);
    swapchain_wait_end(start_us, WTRACE_FINISH_FLIP_STALL, chain, swapchain);
    return result;
}

VkResult hook_AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR *info,
                                   uint32_t *image)
{
    const struct chain *chain = chain_of(device);
    uint64_t start_us = wait_begin(info->timeout);
    VkResult result = chain->AcquireNextImage2KHR(device, info, image);
    swapchain_wait_end(start_us, WTRACE_FINISH_FLIP_STALL, chain, info->swapchain);
    return result;
}

VkResult hook_WaitForPresentKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t id,
                                uint64_t timeout)
{
    const struct chain *chain = chain_of(device);
    uint64_t start_us = wait_begin(timeout);
    VkResult result = chain->WaitForPresentKHR(device, swapchain, id, timeout);
    swapchain_wait_end(start_us, WTRACE_FINISH_FLIP_STALL, chain, swapchain);
    return result;
}

VkResult hook_WaitForPresent2KHR(VkDevice device, VkSwapchainKHR swapchain,
                                 const VkPresentWait2InfoKHR *info)
{
    const struct chain *chain = chain_of(device);
    uint64_t start_us = recorder_stamp();
    VkResult result = chain->WaitForPresent2KHR(device, swapchain, info);
    swapchain_wait_end(start_us, WTRACE_FINISH_FLIP_STALL, chain, swapchain);
    return result;
}

VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct chain *chain = chain_of(queue);
    const VkSwapchainPresentModeInfoEXT *modes =
        find_extension(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);
    for (uint32_t i = 0; modes && i < modes->swapchainCount; i++)
        set_mode(chain, info->pSwapchains[i], modes->pPresentModes[i]);
    recorder_presenting();
    uint64_t start_us = recorder_stamp();
    VkResult result = chain->QueuePresentKHR(queue, info);
    swapchain_wait_end(start_us, WTRACE_FINISH_PRESENTING, chain, info->pSwapchains[0]);
    recorder_presented();
    return result;
}
