#include "engine/serve/serve.h"

#include "engine/serve/parallel.h"
#include "engine/serve/prompts.h"
#include "engine/serve/stop.h"

static bool serve_prompts(const struct serve_settings *settings, struct decoder *decoder,
                          struct prompts *prompts, struct failure *failure)
{
    if (settings->parallel > 1)
        return decode_in_parallel(decoder, prompts, settings->parallel, failure);
    while (!stop_requested()) {
        size_t count;
        const enum next_prompt next =
            prompts_next_tokens(prompts, &decoder->engine->model, decoder->tokens, &count, failure);
        if (next != PROMPT_READY)
            return next == PROMPT_END;
        if (!(settings->inspect ? decode_inspect : decode_request)(decoder, count, failure))
            return false;
    }
    return true;
}

static bool serve_model(const struct serve_settings *settings, struct prompts *prompts,
                        struct wtrace_loop *trace, struct failure *failure)
{
    struct engine engine;
    struct decoder decoder = {.engine = &engine, .trace = trace, .settings = &settings->decode};
    bool ok = engine_open(&engine, &settings->engine, trace, failure);
    if (ok) {
        output_open(&decoder.output);
        decoder.tokens =
            arena_alloc(&engine.arena, engine.model.shape.context + 1, sizeof *decoder.tokens);
        ok = arena_check(&engine.arena, "the context", failure) &&
             serve_prompts(settings, &decoder, prompts, failure);
    }
    engine_close(&engine);
    return ok;
}

bool serve(const struct serve_settings *settings, struct failure *failure)
{
    struct prompts prompts = {settings->prompt, settings->prompts, .rounds = settings->rounds};
    bool ok = prompts_open(&prompts, failure);
    if (ok) {
        struct wtrace_loop trace;
        stop_on_signals(prompts.input ? fileno(prompts.input) : -1);
        wtrace_loop_init(&trace);
        ok = serve_model(settings, &prompts, &trace, failure);
        wtrace_loop_close(&trace);
    }
    prompts_close(&prompts);
    return ok;
}
