/* Shader bindings: for each program in use its fragment module, beside the vertex module that all
 * share. Owns the compile workers and the SPIR-V cache. For the render thread. */
#ifndef RENDERER_BINDINGS_H
#define RENDERER_BINDINGS_H

#include <vulkan/vulkan.h>

#include "renderer/combiner.h"
#include "renderer/options.h"
#include "renderer/spirv_cache.h"
#include "renderer/workers.h"

#define BINDINGS 20
#define BINDINGS_MOST_JOBS 8 /* speculative compiles that are not yet adopted */

struct shader {
    uint64_t hash;         /* of the GLSL */
    VkShaderModule module; /* NULL while a worker compiles it */
    struct spirv code;
};

/* A ready binding. A pin on its slot keeps both shaders as they are. */
struct binding {
    struct slot *slot;
    const struct shader *vertex, *fragment;
};

struct bindings {
    struct wtrace_renderer *trace;
    VkDevice device;
    char *library;
    shaderc_compiler_t compiler;
    struct spirv_cache cache;
    struct workers workers;
    struct shader vertex, fragments[BINDINGS];
    struct slot slots[BINDINGS];
    uint64_t tick;
    unsigned jobs;
    uint64_t required, speculative, warm; /* shaders so far, by where they came from */
};

bool bindings_open(struct bindings *bindings, const struct options *options, VkDevice device,
                   struct wtrace_renderer *trace);
void bindings_close(struct bindings *bindings);

/* Counts as a use. `hash` gets that of the GLSL, or 0 while the binding is absent. */
enum readiness bindings_probe(struct bindings *bindings, const struct program *program,
                              uint64_t *hash);

/* Gives the binding, and waits for its shaders if they are not ready. */
bool bindings_require(struct bindings *bindings, const struct program *program,
                      struct binding *binding);

/* Starts on an absent binding without waiting. Leaves it absent while the queue is full. */
bool bindings_request(struct bindings *bindings, const struct program *program);

/* Makes the modules of the compiles that have finished. */
bool bindings_adopt(struct bindings *bindings);

#endif
