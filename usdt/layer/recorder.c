#include "usdt/layer/recorder.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "usdt/sink.h"

#define MODULE_BITS 14

static _Atomic(pthread_t) render_thread;
static atomic_bool has_presented;
static atomic_bool recording; /* wtrace_frame_on(), for reading without the lock */
static atomic_uint unflipped; /* presents whose frame has yet to be ended */
static atomic_ulong tickets;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all below */
static struct wtrace_renderer renderer;
static bool begun;
static struct module {
    uint64_t handle, hash;
} modules[1 << MODULE_BITS];

/* XEMU_VK_HYBRID_TRACE belongs to the program, which may be writing that file itself. The linker
 * sends the SDK's call here, so that the layer's copy answers to a variable of its own. */
__typeof__(wtrace_sink_open_) __real_wtrace_sink_open_, __wrap_wtrace_sink_open_;

struct wtrace_sink_ *__wrap_wtrace_sink_open_(const char *variable, atomic_uint *opened,
                                              const void *header, size_t header_size)
{
    (void)variable;
    return __real_wtrace_sink_open_("WTRACE_VULKAN_TRACE", opened, header, header_size);
}

static bool on_render_thread(void)
{
    return pthread_equal(render_thread, pthread_self());
}

static void frame_began(void)
{
    /* Handles are reused, and no module was named while we were dormant. */
    if (recording && !wtrace_frame_on(&renderer))
        memset(modules, 0, sizeof modules);
    recording = wtrace_frame_on(&renderer);
}

void recorder_device_created(void)
{
    if (has_presented)
        return;
    pthread_mutex_lock(&lock);
    render_thread = pthread_self();
    if (!begun)
        wtrace_renderer_init(&renderer);
    begun = true;
    frame_began();
    pthread_mutex_unlock(&lock);
}

uint64_t recorder_stamp(void)
{
    return recording ? wtrace_clock_us() : 0;
}

void recorder_event(struct wtrace_event_data event)
{
    pthread_mutex_lock(&lock);
    (on_render_thread() ? wtrace_event : wtrace_event_aside)(
        &renderer, event.type, WTRACE_SPECIALISED, event.pipeline_hash, event.shader_hash, 0,
        event.a, event.b, event.c, event.d);
    pthread_mutex_unlock(&lock);
}

void recorder_paced(uint64_t us)
{
    if (!on_render_thread())
        return;
    pthread_mutex_lock(&lock);
    wtrace_paced(&renderer, us);
    pthread_mutex_unlock(&lock);
}

void recorder_presenting(void)
{
    if (!on_render_thread())
        render_thread = pthread_self();
    if (!has_presented)
        has_presented = true;
}

void recorder_presented(void)
{
    /* When two dormant threads present at once, the loser leaves its frame to be counted by the
     * winner or by the next present. */
    unflipped++;
    if (recording ? pthread_mutex_lock(&lock) : pthread_mutex_trylock(&lock))
        return;
    for (unsigned frames = atomic_exchange(&unflipped, 0); frames; frames--)
        wtrace_frame_end(&renderer);
    frame_began();
    pthread_mutex_unlock(&lock);
}

void recorder_build_begin(struct wtrace_compile *job)
{
    if (on_render_thread())
        return;
    job->ticket = ++tickets;
    wtrace_compile_begin(&renderer, job);
}

void recorder_build_end(struct wtrace_compile *job)
{
    if (job->ticket)
        wtrace_compile_end(&renderer, job);
}

/* Fibonacci hashing, since handles are often aligned addresses. */
static struct module *place_of(uint64_t handle)
{
    return &modules[handle * 0x9e3779b97f4a7c15 >> (64 - MODULE_BITS)];
}

void recorder_name_module(uint64_t module, uint64_t hash)
{
    pthread_mutex_lock(&lock);
    if (recording)
        *place_of(module) = (struct module){module, hash};
    pthread_mutex_unlock(&lock);
}

uint64_t recorder_module_hash(uint64_t module)
{
    pthread_mutex_lock(&lock);
    struct module found = *place_of(module);
    pthread_mutex_unlock(&lock);
    return found.handle == module ? found.hash : 0;
}
