#include "loader/llama/hooks.h"

#include <string.h>

#define TOTALS WT_LLAMA_TOTALS
#define ONCE (WT_LLAMA_TOTALS | WT_LLAMA_ONCE)
#define GOROUTINE 32

/* Every function that fetches an output calls this one; llama_synchronize() is but one of them. */
#define INNER_SYNCHRONIZE "_ZN13llama_context11synchronizeEv"

#define C(function_, KIND, ...)                                               \
    {                                                                         \
        .function = function_, .kind = WT_LLAMA_##KIND, .detail = __VA_ARGS__ \
    }
#define CGO(function_, KIND, ...) \
    C("github.com/ollama/ollama/llama._Cfunc_" function_, KIND, WT_LLAMA_STACK | __VA_ARGS__)
#define GO(function_, KIND, ...) \
    C("github.com/ollama/ollama/" function_, KIND, WT_LLAMA_GO | __VA_ARGS__)

/* llama_memory_clear came in June 2025, so it also vouches for the layout of llama_batch, which
 * changed in October 2024. llama_process and llama_tokenize end in a jump, so their results are
 * taken where that leads. No C++ object is read. */
const struct wt_llama_hook wt_llama_hooks[] = {
    C(INNER_SYNCHRONIZE, SYNCHRONIZE, TOTALS),
    C("llama_synchronize", SYNCHRONIZE, TOTALS, .is_required = true, .unless = INNER_SYNCHRONIZE),
    C("llama_get_logits_ith", FETCH, TOTALS, .a = 8),
    C("llama_get_sampled_token_ith", FETCH, TOTALS, .a = 8),
    C("llama_sampler_sample", FETCH, TOTALS, .handle = 8, .a = 16),
    C("llama_get_logits", FETCH_ALL, TOTALS),
    C("llama_get_embeddings_seq", EMBEDDING, ONCE),
    C("llama_get_embeddings_ith", EMBEDDING, ONCE),
    C("llama_sampler_apply", SAMPLING, ONCE, .is_required = true, .in_chain = WT_SAMPLER_APPLY),
    C("llama_sampler_accept", ACCEPT, ONCE, .is_required = true, .in_chain = WT_SAMPLER_ACCEPT),
    C("llama_sampler_chain_init", LAUNCH, 0),
    C("llama_memory_seq_rm", REMOVE, 0, .a = 8, .b = 16),
    C("llama_memory_seq_add", SHIFT, 0, .a = 8, .b = 32),
    C("llama_memory_clear", CLEAR, TOTALS, .is_required = true),
    C("llama_free", FREE, TOTALS, .is_required = true),
    C("llama_model_load_from_file", LOAD, 0),
    C("_ZNK11llama_vocab8tokenizeEPKciPiibb", TOKENIZED, WT_LLAMA_RETURN),
    C("llama_batch_ext_clear", BATCH_CLEAR, 0),
    C("llama_batch_ext_free", BATCH_CLEAR, 0),
    C("llama_batch_ext_add_token", BATCH_TOKEN, 0, .a = 8, .b = 16),
    C("llama_batch_ext_add", BATCH_OTHER, 0, .a = 8),
    C("llama_batch_ext_add_embd", BATCH_OTHER, 0, .a = 8),
    C("_Z28llama_batch_ext_add_embd_rowP15llama_batch_extii", BATCH_OTHER, 0, .a = 8),
    C("llama_batch_ext_set_pos", BATCH_POS, WT_LLAMA_POINTER, .a = 8, .b = 16),
    C("llama_batch_ext_set_output_logits", BATCH_OUTPUT, 0, .a = 8, .b = 16),
    C("llama_batch_ext_set_output_embd", BATCH_OUTPUT, 0, .a = 8, .b = 16),
    C("_ZN13llama_context6decodeERK15llama_batch_ext", RETURNED, WT_LLAMA_RETURN | TOTALS),
    C("llama_decode", RETURNED, WT_LLAMA_RETURN | TOTALS),
    C("llama_process", PROCESS, TOTALS, .a = 8, .b = 16, .program = "on_process"),
    C("llama_decode", DECODE, TOTALS, .a = 8, .program = "on_decode"),

    /* Ollama's server, and its runner on llama.cpp. */
    GO("server.(*Server).scheduleRunner", RECEIVED, 0, .handle = GOROUTINE),
    GO("llm.(*llmServer).Completion", ARRIVED, 0),
    C("net/http.(*response).finishRequest", ANSWERED, WT_LLAMA_GO, .handle = GOROUTINE),
    GO("runner/llamarunner.(*InputCache).LoadCacheSlot", LAUNCH, 0),
    CGO("llama_model_load_from_file", LOAD, 0),
    CGO("llama_synchronize", SYNCHRONIZE, TOTALS),
    CGO("common_sampler_csample", FETCH, TOTALS, .handle = 8, .a = 16),
    CGO("common_sampler_caccept", ACCEPT, ONCE),
    CGO("llama_get_embeddings_seq", EMBEDDING, ONCE),
    CGO("llama_memory_seq_rm", REMOVE, 0, .a = 8, .b = 12),
    CGO("llama_memory_seq_add", SHIFT, 0, .a = 8, .b = 20),
    CGO("llama_decode", DECODE, TOTALS, .a = 8, .program = "on_decode"),

    /* Its own engine. */
    GO("runner/ollamarunner.(*Server).loadModel", LOAD, 0),
    GO("runner/ollamarunner.(*InputCache).LoadCacheSlot", LAUNCH, 0),
    GO("kvcache.(*Causal).Remove", CUT, 0, .a = 8, .b = 24),
    GO("sample.(*Sampler).Sample", FETCH_NEXT, TOTALS),
    GO("ml/backend/ggml.(*Context).Close", DONE, TOTALS),
    GO("kvcache.(*Causal).StartForward", COMPUTE, 0, .program = "on_start_forward"),
    GO("ml/backend/ggml.(*Context).ComputeWithNotify", COMPUTE, TOTALS, .program = "on_process"),
};
const size_t wt_n_llama_hooks = sizeof wt_llama_hooks / sizeof *wt_llama_hooks;

static uint64_t argument(const struct wt_llama_call *call, size_t offset)
{
    uint64_t value;
    memcpy(&value, (const char *)call->arguments + offset, sizeof value);
    return value;
}

struct wt_llama_event wt_llama_event_of(const struct wt_llama_call *call)
{
    const struct wt_llama_hook *hook = &wt_llama_hooks[call->head.detail & WT_LLAMA_ROW];
    struct wt_llama_event event = {hook->kind,
                                   argument(call, hook->handle),
                                   argument(call, hook->a),
                                   argument(call, hook->b),
                                   {.time_ns = call->time_ns, .tid = call->head.head.tid}};
    if (hook->detail & TOTALS)
        event.mark.totals = call->totals;
    return event;
}
