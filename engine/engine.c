#include "engine/engine.h"

#include <string.h>

static bool open_model(struct engine *engine, const struct engine_settings *settings,
                       struct failure *failure)
{
    struct file *file = &engine->file;
    if (!file_open(file, settings->model, failure) || !file_map(file, failure) ||
        !model_load(&engine->model, file, failure))
        return false;
    file_unmap(file); /* a mapping for the experts starts with no page in it */
    return !settings->mapped || file_map(file, failure);
}

static bool open_tiers(struct engine *engine, const struct engine_settings *settings,
                       struct wtrace_loop *trace, struct failure *failure)
{
    const struct model *model = &engine->model;
    engine->heat = arena_alloc(&engine->arena, model_experts(model), sizeof *engine->heat);
    if (!arena_check(&engine->arena, "the table of experts", failure) ||
        !top_open(&engine->top, model, &engine->file, settings->gpu, settings->vram_bytes, failure))
        return false;
    const struct ram_settings ram = {.budget = settings->ram_bytes,
                                     .moves = settings->ram_moves,
                                     .heat = engine->heat,
                                     .above = &engine->top.slots,
                                     .held_above = engine->top.held};
    return ram_open(&engine->ram, model, &engine->file, &ram, trace, failure) &&
           adapter_open(&engine->adapter, &engine->top, &engine->ram, failure);
}

bool engine_open(struct engine *engine, const struct engine_settings *settings,
                 struct wtrace_loop *trace, struct failure *failure)
{
    memset(engine, 0, sizeof *engine);
    if (!open_model(engine, settings, failure) || !open_tiers(engine, settings, trace, failure) ||
        !pool_open(&engine->pool, settings->threads, trace, failure))
        return false;
    engine->experts = (struct experts){.model = &engine->model,
                                       .top = &engine->top,
                                       .ram = &engine->ram,
                                       .pool = &engine->pool,
                                       .heat = engine->heat};
    engine->forward = (struct forward){
        .model = &engine->model, .experts = &engine->experts, .pool = &engine->pool};
    return experts_allocate(&engine->experts, &engine->arena, failure) &&
           forward_allocate(&engine->forward, &engine->arena, failure);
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
