/* The hybrid renderer: finds a route for each draw, builds what is missing, and records it. */
#ifndef RENDERER_RENDERER_H
#define RENDERER_RENDERER_H

#include "renderer/pipeline_cache.h"

/* What the previous draw used. */
struct selection {
    struct combiner state;
    enum wtrace_route route;
    int entry; /* of the pipeline cache */
    uint64_t pipeline_key, shader_hash, epoch, chosen_us;
};

struct renderer {
    const struct options *options;
    struct wtrace_renderer *trace;
    struct gpu gpu;
    struct canvas canvas;
    struct bindings bindings;
    struct pipeline_cache pipelines;
    bool family_wanted[COMBINER_N_SHAPES];
    struct selection selection;
    bool uploaded; /* the bound uniforms hold the selection's state and `constants` */
    struct combiner_constants constants;
    uint64_t draws[2]; /* so far, by route */
};

/* `trace` is first used by renderer_draw_frame(), so it may be initialised after this. */
bool renderer_open(struct renderer *renderer, const struct options *options,
                   struct wtrace_renderer *trace);
void renderer_close(struct renderer *renderer);

/* Returns when the device has drawn it. */
bool renderer_draw_frame(struct renderer *renderer, const struct draw *draws, size_t count);

#endif
