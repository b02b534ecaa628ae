/* The "game": a planet with rings of marbles. Each ring is a material, and every few frames one
 * material gets another combiner state. A frame's draws depend on the settings and its number
 * alone, never on timing. */
#ifndef RENDERER_SCENE_H
#define RENDERER_SCENE_H

#include "renderer/combiner.h"
#include "renderer/options.h"

#define SCENE_RINGS 8
#define SCENE_MATERIALS (SCENE_RINGS + 3)
#define SCENE_MEMORY 12

/* The vertex shader's push constants. */
struct placement {
    float centre[2], radius[2];
    float spin, phase, pixel, light;
};

struct draw {
    const struct combiner *state;
    struct combiner_constants constants;
    struct placement placement;
    float order;
};

struct marble;

struct scene {
    const struct options *options;
    struct dice dice;
    struct combiner materials[SCENE_MATERIALS];
    struct combiner retired[SCENE_MEMORY]; /* the latest states to leave, which may come back */
    uint64_t changes, new_states;
    struct marble *marbles;
    struct draw *draws; /* options->draws of them, back to front */
};

bool scene_open(struct scene *scene, const struct options *options);
void scene_close(struct scene *scene);

/* Fills scene->draws. Call it for frames 0, 1, 2 and so on. */
void scene_advance(struct scene *scene, uint64_t frame);

#endif
