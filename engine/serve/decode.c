#include "engine/serve/decode.h"

#include "engine/serve/draft.h"
#include "engine/serve/stop.h"
#include "engine/serve/timing.h"

#define MERGED_TOKENS 8 /* a last batch of the prompt up to this size joins the first window */

/* tokens[0, cached) are in the KV cache, [cached, length) are certain, and drafts follow. */
struct request {
    struct decoder *decoder;
    struct failure *failure;
    size_t cached, length, drafts;
    size_t end;     /* the length at which it is done */
    int draft_flag; /* where the drafts came from */
    bool done;
    struct timing timing;
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void enter(struct request *request, enum wtrace_phase phase)
{
    wtrace_phase(request->decoder->trace, phase);
    timing_phase(&request->timing, phase);
}

/* Brings the cache up to `until`, without logits. */
static bool read_prompt(struct request *request, size_t until)
{
    struct engine *engine = request->decoder->engine;
    if (!kv_reserve(&engine->cache, &engine->model.shape, request->length, request->failure))
        return false;
    while (request->cached < until && !stop_requested()) {
        const struct segment segment = {&engine->cache, request->cached,
                                        least(until - request->cached, MAX_BATCH), 0};
        const struct batch batch = {request->decoder->tokens + request->cached, &segment,
                                    .n_segments = 1};
        if (!forward_run(&engine->forward, &batch, request->failure))
            return false;
        request->cached += segment.count;
    }
    return true;
}

/* RAM adapts between two asynchronous rounds, since a round reads from it. */
static bool boundary(struct request *request)
{
    struct engine *engine = request->decoder->engine;
    const bool async = engine->adapter.started && request->decoder->settings->adapt_async;
    if (async) {
        enter(request, WTRACE_PRE);
        if (!adapter_join(&engine->adapter, request->failure))
            return false;
    }
    if (engine->ram.moves) {
        enter(request, WTRACE_RAM_ADAPT);
        ram_adapt(&engine->ram);
    }
    if (async) {
        enter(request, WTRACE_TICK);
        adapter_start(&engine->adapter);
    }
    return true;
}

/* Makes room for this window's pass and for the draft after it. */
static bool setup(struct request *request)
{
    struct engine *engine = request->decoder->engine;
    enter(request, WTRACE_SETUP);
    policy_cool(engine->heat, model_experts(&engine->model));
    return kv_reserve(&engine->cache, &engine->model.shape,
                      request->length + request->drafts + request->decoder->settings->drafts,
                      request->failure);
}

static bool verify(struct request *request, size_t count)
{
    const struct segment segment = {&request->decoder->engine->cache, request->cached, count,
                                    request->drafts + 1};
    const struct batch batch = {request->decoder->tokens + request->cached, &segment,
                                .n_segments = 1};
    enter(request, WTRACE_RUN);
    return forward_run(&request->decoder->engine->forward, &batch, request->failure);
}

/* Emits the model's tokens for as long as the drafts foretold them, and one more. */
static bool commit(struct request *request)
{
    struct decoder *decoder = request->decoder;
    const struct vocab *vocab = &decoder->engine->model.vocab;
    enter(request, WTRACE_COMMIT);
    bool foretold = true;
    for (size_t i = 0; foretold && !request->done; i++) {
        const uint32_t token = forward_best(&decoder->engine->forward, i);
        foretold = i < request->drafts && token == decoder->tokens[request->length];
        request->cached = request->length;
        decoder->tokens[request->length++] = token;
        output_text(&decoder->output, vocab->text[token]);
        request->done = token == vocab->eos || request->length == request->end;
    }
    const bool written = output_flush(request->failure);
    request->done |= stop_requested();
    return written;
}

static bool draft(struct request *request)
{
    struct decoder *decoder = request->decoder;
    const enum draft_source source = decoder->settings->source;
    const size_t most =
        request->done ? 0 : least(decoder->settings->drafts, request->end - request->length - 1);
    request->drafts = 0;
    request->draft_flag = 0;
    if (!most)
        return true;
    enter(request, WTRACE_DRAFT);
    if (source != DRAFT_MODEL)
        request->drafts = draft_lookup(decoder->tokens, request->length, most);
    if (request->drafts) {
        request->draft_flag = WTRACE_LOOKUP_DRAFT;
        return true;
    }
    /* Where a token uses only one expert, the model's draft costs as much as the model. */
    if (source == DRAFT_LOOKUP || (source == DRAFT_AUTO && decoder->engine->model.shape.used == 1))
        return true;
    request->drafts = most;
    request->draft_flag = WTRACE_CHAINED_DRAFT;
    return draft_chain(&decoder->engine->forward, &decoder->engine->cache, decoder->tokens,
                       request->length, most, request->failure);
}

/* A synchronous round runs beside the draft. The last window joins an asynchronous one too, so
 * that all of a request's work is in its windows. */
static bool draft_and_adapt(struct request *request)
{
    struct adapter *adapter = &request->decoder->engine->adapter;
    const bool async = request->decoder->settings->adapt_async;
    if (!adapter->started || (async && !request->done))
        return draft(request);
    if (!async) {
        enter(request, WTRACE_JOIN);
        adapter_start(adapter);
    }
    if (!draft(request))
        return false;
    enter(request, async ? WTRACE_PRE : WTRACE_JOIN);
    return adapter_join(adapter, request->failure);
}

static bool window(struct request *request)
{
    struct wtrace_loop *trace = request->decoder->trace;
    const size_t before = request->length, certain = before - request->cached;
    const size_t verified = certain + request->drafts;
    const int flags = request->draft_flag | (certain > 1 ? WTRACE_WITH_PROMPT : 0);

    wtrace_window_begin(trace, (int64_t)request->cached);
    if (!boundary(request) || !setup(request) || !verify(request, verified) || !commit(request) ||
        !draft_and_adapt(request))
        return false;
    const size_t emitted = request->length - before;
    wtrace_count(trace, WTRACE_FILE_BYTES, file_take_bytes(&request->decoder->engine->file));
    timing_window(&request->timing, verified, emitted);
    wtrace_window_end(trace, (int)verified, (int)emitted - 1, flags);
    return true;
}

static bool generate(struct request *request)
{
    const size_t last_batch = (request->length - 1) % MAX_BATCH + 1;
    if (!read_prompt(request, request->length - (last_batch <= MERGED_TOKENS ? last_batch : 1)))
        return false;
    file_take_bytes(&request->decoder->engine->file); /* the prompt's reads are in no window */
    wtrace_count(request->decoder->trace, WTRACE_RAM_STAGED, 0); /* so it reads 0, not -1 */
    request->done = stop_requested();
    timing_start(&request->timing, request->decoder->settings->timing);
    while (!request->done)
        if (!window(request))
            return false;
    return true;
}

bool decode_request(struct decoder *decoder, size_t prompt_tokens, struct failure *failure)
{
    const size_t context = decoder->engine->model.shape.context;
    const size_t wanted = prompt_tokens + decoder->settings->tokens;
    struct request request = {decoder, failure, .length = prompt_tokens,
                              .end = least(wanted, context + 1)};
    wtrace_request_begin(decoder->trace, (int64_t)prompt_tokens);
    const bool ok = generate(&request);
    wtrace_request_end(decoder->trace);
    if (!ok || !output_end_line(&decoder->output, failure))
        return false;
    timing_print(&request.timing);
    if (request.length == request.end && request.end < wanted)
        output_mention_full_context(context);
    return true;
}

bool decode_inspect(struct decoder *decoder, size_t prompt_tokens, struct failure *failure)
{
    struct request request = {decoder, failure, .length = prompt_tokens};
    if (!read_prompt(&request, prompt_tokens - 1))
        return false;
    if (stop_requested())
        return true;
    if (!verify(&request, 1))
        return false;
    printf("tokens:");
    for (size_t i = 0; i < prompt_tokens; i++)
        printf(" %u", decoder->tokens[i]);
    printf("\nlogits:");
    for (size_t i = 0; i < decoder->engine->model.vocab.size; i++)
        printf(" %.9g", decoder->engine->forward.logits[i]);
    return output_end_line(&decoder->output, failure);
}
