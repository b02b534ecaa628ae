/* All that it takes to record draws: a device, its target and its uniforms. One thread uses it. */
#ifndef RENDERER_CANVAS_H
#define RENDERER_CANVAS_H

#include "renderer/pipeline.h"
#include "renderer/scene.h"
#include "renderer/target.h"
#include "renderer/uniforms.h"

struct canvas {
    struct device device;
    struct target target;
    struct uniforms uniforms;
    VkPipeline bound; /* NULL outside the render pass */
};

bool canvas_open(struct canvas *canvas, const struct gpu *gpu, VkExtent2D size);
void canvas_close(struct canvas *canvas);

/* Uploads the first `upload` bytes of the draw's uniform block, for which there must be room.
 * With 0 the draw keeps the uniforms of the one before it, and no finish may lie between them. */
bool canvas_draw(struct canvas *canvas, const struct pipeline *pipeline, const struct draw *draw,
                 size_t upload);

/* Runs the recorded draws to their end, which frees the uniforms. */
bool canvas_finish(struct canvas *canvas, struct finish_report *report);

#endif
