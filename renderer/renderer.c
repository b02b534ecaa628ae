#include "renderer/renderer.h"

#include <string.h>

#define CANDIDATE_CHECK 2 /* the `d` of a probe that is made before the route is chosen */

bool renderer_open(struct renderer *renderer, const struct options *options,
                   struct wtrace_renderer *trace)
{
    VkExtent2D size = {(uint32_t)options->width, (uint32_t)options->height};
    struct canvas *canvas = &renderer->canvas;
    renderer->options = options;
    renderer->trace = trace;
    return gpu_open(&renderer->gpu) && canvas_open(canvas, &renderer->gpu, size) &&
           bindings_open(&renderer->bindings, options, canvas->device.handle, trace) &&
           pipeline_cache_open(&renderer->pipelines, (int)options->pipelines, canvas, trace);
}

void renderer_close(struct renderer *renderer)
{
    pipeline_cache_close(&renderer->pipelines);
    bindings_close(&renderer->bindings);
    canvas_close(&renderer->canvas);
    gpu_close(&renderer->gpu);
}

static void log_event(struct renderer *renderer, unsigned type, uint64_t a, uint64_t b, uint64_t c,
                      uint64_t d)
{
    const struct selection *selection = &renderer->selection;
    wtrace_event(renderer->trace, type, selection->route, selection->pipeline_key,
                 selection->shader_hash, 0, a, b, c, d);
}

static bool finish(struct renderer *renderer, enum wtrace_finish_reason reason)
{
    struct finish_report report;
    if (!canvas_finish(&renderer->canvas, &report))
        return false;
    pipeline_cache_finished(&renderer->pipelines);
    renderer->uploaded = false;
    log_event(renderer, WTRACE_FINISH, reason, report.wait_us, report.submit_us, report.active);
    return true;
}

static struct route_parts look_up(struct renderer *renderer, const struct program *program,
                                  uint64_t *shader_hash)
{
    return (struct route_parts){bindings_probe(&renderer->bindings, program, shader_hash),
                                pipeline_cache_probe(&renderer->pipelines, program->pipeline_key)};
}

static struct route_parts probe(struct renderer *renderer, const struct program *program)
{
    uint64_t hash;
    struct route_parts parts = look_up(renderer, program, &hash);
    wtrace_event(renderer->trace, WTRACE_BINDING_PROBE, program->fallback, program->pipeline_key,
                 hash, 0, parts.binding != ABSENT, parts.binding == READY, program->shader_key,
                 CANDIDATE_CHECK);
    wtrace_event(renderer->trace, WTRACE_PIPELINE_PROBE, program->fallback, program->pipeline_key,
                 hash, 0, parts.pipeline == READY, 0, parts.binding == READY, CANDIDATE_CHECK);
    return parts;
}

static bool advance_in_background(struct renderer *renderer, const struct program *program)
{
    struct binding binding;
    switch (route_next_step(look_up(renderer, program, &(uint64_t){0}))) {
    case STEP_SHADER:
        return bindings_request(&renderer->bindings, program);
    case STEP_PIPELINE:
        return bindings_require(&renderer->bindings, program, &binding) &&
               pipeline_cache_submit(&renderer->pipelines, program, binding);
    default:
        return true;
    }
}

static bool build_now(struct renderer *renderer, const struct program *program)
{
    struct binding binding;
    if (!bindings_require(&renderer->bindings, program, &binding))
        return false;
    if (pipeline_cache_find(&renderer->pipelines, program->pipeline_key) >= 0)
        return true;
    return (pipeline_cache_has_room(&renderer->pipelines, program) ||
            finish(renderer, WTRACE_FINISH_NEED_BUFFER_SPACE)) &&
           pipeline_cache_build(&renderer->pipelines, program, binding);
}

static enum resources fallback_resources(const struct uniforms *uniforms)
{
    if (uniforms_size(true) > uniforms->capacity)
        return RESOURCES_UNAVAILABLE;
    return uniforms_shortage(uniforms, uniforms_size(true)).kind ? RESOURCES_ROLLOVER
                                                                 : RESOURCES_READY;
}

static void log_uncovered(struct renderer *renderer, const struct program *program,
                          const struct route_facts *facts)
{
    uint64_t bits = (uint64_t)(facts->fallback.pipeline == READY) |
                    (uint64_t)facts->resources << 1 | (uint64_t)facts->supported << 3;
    wtrace_event(renderer->trace, WTRACE_UNCOVERED_ROUTE, program->fallback, program->pipeline_key,
                 0, 0, facts->specialised.binding == READY, facts->specialised.pipeline == READY,
                 facts->fallback.binding == READY, bits);
}

/* Makes a complete program the selection. */
static void select_program(struct renderer *renderer, const struct program *program,
                           const struct combiner *state, bool dirty)
{
    struct selection before = renderer->selection, *now = &renderer->selection;
    *now = (struct selection){.state = *state,
                              .route = program->fallback ? WTRACE_UBERSHADER : WTRACE_SPECIALISED,
                              .entry =
                                  pipeline_cache_find(&renderer->pipelines, program->pipeline_key),
                              .pipeline_key = program->pipeline_key,
                              .epoch = renderer->pipelines.epoch,
                              .chosen_us = program->fallback ? wtrace_clock_us() : 0};
    bindings_probe(&renderer->bindings, program, &now->shader_hash);
    if (now->route != before.route)
        log_event(renderer, WTRACE_ROUTE_TRANSITION, before.route, now->route,
                  now->epoch != before.epoch, dirty);
    if (dirty || now->route != before.route)
        renderer->uploaded = false;
}

static bool choose_route(struct renderer *renderer, const struct combiner *state, bool dirty)
{
    struct program specialised = program_specialised(state);
    struct program fallback = program_fallback(state->controls.shape);
    struct route_facts facts = {.hybrid = renderer->options->hybrid,
                                .specialised = probe(renderer, &specialised),
                                .resources = fallback_resources(&renderer->canvas.uniforms),
                                .supported = !state->warp};
    if (facts.hybrid != HYBRID_OFF)
        facts.fallback = probe(renderer, &fallback);

    struct route_choice choice = route_choose(facts);
    const struct program *chosen = choice.route == WTRACE_UBERSHADER ? &fallback : &specialised;
    if (choice.build) {
        log_uncovered(renderer, chosen, &facts);
        if (!build_now(renderer, chosen))
            return false;
    }
    renderer->family_wanted[state->controls.shape] |= choice.queue_family;
    select_program(renderer, chosen, state, dirty);
    return !choice.promote || advance_in_background(renderer, &specialised);
}

static bool selection_holds(const struct renderer *renderer)
{
    const struct selection *selection = &renderer->selection;
    uint64_t age_us = selection->chosen_us ? wtrace_clock_us() - selection->chosen_us : 0;
    return renderer->pipelines.slots[selection->entry].key == selection->pipeline_key &&
           route_is_steady(selection->route, age_us);
}

/* The selection outlives a rollover, since nothing is published before the draw is recorded. */
static bool make_room_for_uniforms(struct renderer *renderer, size_t size)
{
    struct shortage shortage = uniforms_shortage(&renderer->canvas.uniforms, size);
    if (!shortage.kind)
        return true;
    log_event(renderer, WTRACE_SHORTAGE, shortage.kind, shortage.asked, shortage.capacity,
              renderer->selection.route);
    return finish(renderer, WTRACE_FINISH_NEED_BUFFER_SPACE);
}

static bool record(struct renderer *renderer, const struct draw *draw)
{
    const struct selection *selection = &renderer->selection;
    const void *raw = &draw->constants;
    bool same = renderer->uploaded && memcmp(raw, &renderer->constants, uniforms_size(false)) == 0;
    size_t upload = same ? 0 : uniforms_size(selection->route == WTRACE_UBERSHADER);
    if (upload && !make_room_for_uniforms(renderer, upload))
        return false;
    renderer->uploaded = true;
    renderer->constants = draw->constants;
    renderer->draws[selection->route]++;
    return canvas_draw(&renderer->canvas,
                       pipeline_cache_use(&renderer->pipelines, selection->entry), draw, upload);
}

static bool draw_one(struct renderer *renderer, const struct draw *draw)
{
    if (!bindings_adopt(&renderer->bindings) || !pipeline_cache_adopt(&renderer->pipelines))
        return false;
    bool dirty = memcmp(draw->state, &renderer->selection.state, sizeof *draw->state) != 0;
    if (!dirty && selection_holds(renderer))
        log_event(renderer, WTRACE_PIPELINE_PROBE, 1, 1, 0, 0);
    else if (!choose_route(renderer, draw->state, dirty))
        return false;
    return record(renderer, draw);
}

static bool advance_families(struct renderer *renderer)
{
    for (enum combiner_shape shape = 0; shape < COMBINER_N_SHAPES; shape++) {
        if (!renderer->family_wanted[shape])
            continue;
        struct program family = program_fallback(shape);
        if (pipeline_cache_find(&renderer->pipelines, family.pipeline_key) >= 0)
            renderer->family_wanted[shape] = false;
        else if (!advance_in_background(renderer, &family))
            return false;
    }
    return true;
}

bool renderer_draw_frame(struct renderer *renderer, const struct draw *draws, size_t count)
{
    if (!advance_families(renderer))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!draw_one(renderer, &draws[i]))
            return false;
        wtrace_draw(renderer->trace);
    }
    return finish(renderer, WTRACE_FINISH_FLIP_STALL);
}
