#include "engine/serve/parallel.h"

#include <string.h>

#include "engine/serve/stop.h"

#define QUEUE_PER_SLOT 4 /* requests that wait for a slot, or for their turn to be printed */

struct request {
    uint32_t *tokens;
    size_t prompt, cached, length, printed, end;
    uint64_t arrived_ns;
    bool done;
};

struct slot {
    struct kv_cache cache;
    struct request *request; /* NULL if it is free */
    size_t number;
};

/* Requests are numbered from 0, and each of these three counts has passed those before it. */
struct server {
    struct decoder *decoder;
    struct prompts *prompts;
    struct failure *failure;
    struct request queue[QUEUE_PER_SLOT * MAX_BATCH];
    struct slot slots[MAX_BATCH];
    size_t n_slots, queue_size;
    size_t printed, started, received;
    enum next_prompt input;
};

struct window {
    uint32_t tokens[MAX_BATCH];
    struct segment segments[MAX_BATCH];
    struct wtrace_share shares[MAX_BATCH];
    struct slot *slots[MAX_BATCH];
    size_t n_tokens, count;
};

/* It waits for a prompt only when there is nothing else to do. */
static void receive(struct server *server)
{
    const struct decoder *decoder = server->decoder;
    const size_t context = decoder->engine->model.shape.context;
    while (server->input == PROMPT_READY &&
           server->received - server->printed < server->queue_size &&
           (server->received == server->printed || prompts_are_waiting(server->prompts))) {
        uint32_t *tokens = server->queue[server->received % server->queue_size].tokens;
        size_t count;
        server->input = prompts_next_tokens(server->prompts, &decoder->engine->model, tokens,
                                            &count, server->failure);
        if (server->input != PROMPT_READY)
            return;
        const size_t wanted = count + decoder->settings->tokens;
        server->queue[server->received++ % server->queue_size] =
            (struct request){tokens,
                             count,
                             0,
                             count,
                             count,
                             wanted <= context ? wanted : context + 1,
                             wtrace_clock_ns(),
                             false};
    }
}

static bool add_segment(struct server *server, struct window *window, struct slot *slot)
{
    const struct request *request = slot->request;
    const size_t left = request->length - request->cached, room = MAX_BATCH - window->n_tokens;
    const size_t count = left < room ? left : room;
    if (!count)
        return true;
    memcpy(window->tokens + window->n_tokens, request->tokens + request->cached,
           count * sizeof *window->tokens);
    window->n_tokens += count;
    window->slots[window->count] = slot;
    window->segments[window->count] =
        (struct segment){&slot->cache, request->cached, count, count == left};
    window->shares[window->count++] = (struct wtrace_share){
        .request = slot->number,
        .arrived_ns = request->arrived_ns,
        .prompt_tokens = request->cached < request->prompt ? (int32_t)count : 0,
        .emitted = count == left};
    return kv_reserve(&slot->cache, &server->decoder->engine->model.shape, request->length,
                      server->failure);
}

/* Those that generate come first, so that no prompt crowds them out. */
static bool fill(struct server *server, struct window *window)
{
    for (int prompts = 0; prompts < 2; prompts++)
        for (struct slot *slot = server->slots; slot < server->slots + server->n_slots; slot++) {
            if (!slot->request && server->started < server->received) {
                slot->number = server->started++;
                slot->request = &server->queue[slot->number % server->queue_size];
            }
            if (slot->request && (slot->request->cached < slot->request->prompt) == prompts &&
                !add_segment(server, window, slot))
                return false;
        }
    return true;
}

static void commit(const struct engine *engine, const struct window *window)
{
    for (size_t i = 0, output = 0; i < window->count; i++) {
        struct request *request = window->slots[i]->request;
        request->cached += window->segments[i].count;
        if (!window->segments[i].outputs)
            continue;
        const uint32_t token = forward_best(&engine->forward, output++);
        request->tokens[request->length++] = token;
        request->done = token == engine->model.vocab.eos || request->length == request->end;
        if (request->done)
            window->slots[i]->request = NULL;
    }
}

static bool print(struct server *server)
{
    struct decoder *decoder = server->decoder;
    const struct model *model = &decoder->engine->model;
    for (; server->printed < server->received; server->printed++) {
        struct request *request = &server->queue[server->printed % server->queue_size];
        while (request->printed < request->length)
            output_text(&decoder->output, model->vocab.text[request->tokens[request->printed++]]);
        if (!request->done)
            break;
        if (!output_end_line(&decoder->output, server->failure))
            return false;
        if (request->length == request->end &&
            request->end < request->prompt + decoder->settings->tokens)
            output_mention_full_context(model->shape.context);
    }
    return output_flush(server->failure);
}

static bool run_window(struct server *server)
{
    struct engine *engine = server->decoder->engine;
    struct wtrace_loop *trace = server->decoder->trace;
    struct window window = {.count = 0};
    wtrace_window_begin(trace, -1);
    wtrace_phase(trace, WTRACE_RAM_ADAPT);
    ram_adapt(&engine->ram);
    wtrace_phase(trace, WTRACE_SETUP);
    policy_cool(engine->heat, model_experts(&engine->model));
    if (!fill(server, &window))
        return false;
    wtrace_phase(trace, WTRACE_RUN);
    if (!forward_run(&engine->forward,
                     &(struct batch){window.tokens, window.segments, window.count, false},
                     server->failure))
        return false;
    wtrace_phase(trace, WTRACE_COMMIT);
    commit(engine, &window);
    if (!print(server))
        return false;
    if (engine->adapter.started) {
        wtrace_phase(trace, WTRACE_JOIN);
        adapter_start(&engine->adapter);
        if (!adapter_join(&engine->adapter, server->failure))
            return false;
    }
    wtrace_count(trace, WTRACE_FILE_BYTES, file_take_bytes(&engine->file));
    wtrace_batch_end(trace, window.shares, (int)window.count);
    return true;
}

/* A prompt that cannot be used ends the run, after those before it. */
static bool serve_all(struct server *server)
{
    struct wtrace_loop *trace = server->decoder->trace;
    bool ok = true;
    for (receive(server); ok && server->printed < server->received && !stop_requested();
         receive(server)) {
        wtrace_request_begin(trace, 0);
        while ((ok = run_window(server)) && server->printed < server->received && !stop_requested())
            receive(server);
        wtrace_request_end(trace);
        if (!ok)
            return false;
    }
    return server->input != PROMPT_FAILED &&
           (server->printed == server->received ||
            output_end_line(&server->decoder->output, server->failure));
}

bool decode_in_parallel(struct decoder *decoder, struct prompts *prompts, size_t slots,
                        struct failure *failure)
{
    struct engine *engine = decoder->engine;
    const size_t queue_size = QUEUE_PER_SLOT * slots;
    if (!queue_size)
        return FAIL(failure, "--parallel needs at least one slot");
    struct server *server = arena_alloc(&engine->arena, 1, sizeof *server);
    for (size_t i = 0; server && i < queue_size; i++)
        server->queue[i].tokens =
            arena_alloc(&engine->arena, engine->model.shape.context + 1, sizeof(uint32_t));
    if (!arena_check(&engine->arena, "the requests; lower --parallel", failure) || !server)
        return false;
    if (prompts->input)
        setvbuf(prompts->input, NULL, _IONBF, 0);
    server->decoder = decoder;
    server->prompts = prompts;
    server->failure = failure;
    server->n_slots = slots;
    server->queue_size = queue_size;
    server->input = PROMPT_READY;
    wtrace_count(decoder->trace, WTRACE_RAM_STAGED, 0); /* so it reads 0, not -1 */
    const bool ok = serve_all(server);
    for (size_t i = 0; i < slots; i++)
        kv_free(&server->slots[i].cache);
    return ok;
}
