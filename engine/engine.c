#include "engine/engine.h"

#include <string.h>

static bool open_model(struct engine *engine, const struct engine_settings *settings,
                       struct fault *fault)
{
    struct file *file = &engine->file;
    if (!file_open(file, settings->model, fault) || !file_map(file, fault) ||
        !model_load(&engine->model, file, fault))
        return false;
    file_unmap(file); /* a mapping for the experts starts with no page in it */
    return !settings->mapped || file_map(file, fault);
}

static bool open_tiers(struct engine *engine, const struct engine_settings *settings,
                       struct wtrace_loop *trace, struct fault *fault)
{
    const struct model *model = &engine->model;
    engine->heat = arena_alloc(&engine->arena, model_experts(model), sizeof *engine->heat);
    if (!arena_check(&engine->arena, "the table of experts", fault) ||
        !top_open(&engine->top, model, &engine->file, settings->gpu, settings->vram_bytes, fault))
        return false;
    const struct ram_settings ram = {.budget = settings->ram_bytes,
                                     .moves = settings->ram_moves,
                                     .heat = engine->heat,
                                     .above = &engine->top.slots,
                                     .held_above = engine->top.held};
    return ram_open(&engine->ram, model, &engine->file, &ram, trace, fault) &&
           adapter_open(&engine->adapter, &engine->top, &engine->ram, fault);
}

bool engine_open(struct engine *engine, const struct engine_settings *settings,
                 struct wtrace_loop *trace, struct fault *fault)
{
    memset(engine, 0, sizeof *engine);
    if (!open_model(engine, settings, fault) || !open_tiers(engine, settings, trace, fault) ||
        !pool_open(&engine->pool, settings->threads, trace, fault))
        return false;
    engine->experts = (struct experts){.model = &engine->model,
                                       .top = &engine->top,
                                       .ram = &engine->ram,
                                       .pool = &engine->pool,
                                       .heat = engine->heat};
    engine->forward = (struct forward){.model = &engine->model,
                                       .experts = &engine->experts,
                                       .pool = &engine->pool,
                                       .cache = &engine->cache};
    return experts_allocate(&engine->experts, &engine->arena, fault) &&
           forward_allocate(&engine->forward, &engine->arena, fault);
}

void engine_close(struct engine *engine)
{
    pool_close(&engine->pool);
    adapter_close(&engine->adapter);
    ram_close(&engine->ram);
    top_close(&engine->top);
    kv_free(&engine->cache);
    model_free(&engine->model);
    file_close(&engine->file);
    arena_free(&engine->arena);
}
