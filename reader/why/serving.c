#include "reader/why/serving.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/requests/figures.h"
#include "reader/output/figures.h"

#define WRITE(...) g_string_append_printf(text, __VA_ARGS__)

enum {
    LLAMA,
    OLLAMA,
    OTHER
};

static const struct {
    const char *name, *advice[3];
} kinds[] = {
    [WT_SERVING_RELOADS] = {"reloads",
                            {"Keep it loaded: raise --models-max, or find what restarts it.",
                             "Keep it loaded: raise keep_alive (OLLAMA_KEEP_ALIVE) or "
                             "OLLAMA_MAX_LOADED_MODELS, and send the same num_ctx each time.",
                             "Keep it loaded."}},
    [WT_SERVING_FROZEN] =
        {"frozen_streams",
         {"Lower -b (--batch-size), so that a prompt is read in smaller pieces between tokens.",
          "Lower num_batch, so that a prompt is read in smaller pieces between tokens.",
          "Read long prompts in smaller pieces, between tokens."}},
    [WT_SERVING_CACHE_MISS] = {"prompt_cache_miss",
                               {"Keep the start of the prompt the same and put what changes last; "
                                "or try --cache-reuse, and leave cache_prompt on.",
                                "Keep the start of the prompt the same, and put what changes last.",
                                ""}},
    [WT_SERVING_SLOTS_BUSY] = {"slots_busy",
                               {"Raise -np (--parallel), with -c to match.",
                                "Raise OLLAMA_NUM_PARALLEL.", "Serve more requests at once."}},
    [WT_SERVING_DRAFT] =
        {"draft_does_not_pay",
         {"Run without -md, or raise --spec-draft-p-min, or use a smaller draft model.",
          "Run without it.", ""}},
    [WT_SERVING_GRAMMAR] = {"grammar",
                            {"Simplify the grammar or JSON schema (--grammar, json_schema): fewer "
                             "alternatives and optional parts.",
                             "Simplify the schema in `format`.", ""}},
    [WT_SERVING_SAMPLING] =
        {"sampling",
         {"Cut the candidates early with --top-k, and drop costly --samplers and n_probs.",
          "Set a lower top_k.", ""}},
    [WT_SERVING_LONG_CONTEXT] =
        {"long_context",
         {"That is attention: keep the context shorter (-c), or try flash attention (-fa on).",
          "That is attention: keep the context shorter (num_ctx), or try OLLAMA_FLASH_ATTENTION=1.",
          ""}},
};

const char *wt_serving_name(enum wt_serving_kind kind)
{
    return kinds[kind].name;
}

static void write_frozen(GString *text, const struct wt_serving_finding *finding)
{
    WRITE("%.0f stream%s froze for up to %s behind the prompt of request %" PRIu64, finding->count,
          WT_PLURAL(finding->count), WT_DURATION(finding->ms), finding->request->gap_behind - 1);
    if (finding->other)
        WRITE(", of %u tokens", finding->other->prompt_tokens);
    WRITE("; request %" PRIu64 " waited longest.", finding->request->id);
}

static void write_miss(GString *text, const struct wt_serving_finding *finding, double requests)
{
    const struct wt_ctx_request *worst = finding->request;
    WRITE("The prompt cache misses in %.0f of %.0f request%s, which cost %s: request %" PRIu64
          " computed %u tokens from token %u on, though %s of them were in earlier prompts, and "
          "its first token took %s.",
          finding->count, requests, WT_PLURAL(requests), WT_DURATION(finding->ms), worst->id,
          worst->prompt_tokens, worst->cached_tokens,
          WT_PERCENT((double)worst->repeated_tokens / worst->prompt_tokens),
          WT_DURATION(wt_figures_of(worst).ttft_ms));
}

static void write_finding(GString *text, const struct wt_serving *serving,
                          enum wt_serving_kind kind)
{
    const struct wt_serving_finding *finding = &serving->of[kind];
    switch (kind) {
    case WT_SERVING_RELOADS:
        WRITE("The model was loaded again %.0f time%s, as its runner restarted; that cost %s, %s "
              "each time.",
              finding->count, WT_PLURAL(finding->count), WT_DURATION(finding->ms),
              WT_DURATION(finding->ms / finding->count));
        break;
    case WT_SERVING_FROZEN:
        write_frozen(text, finding);
        break;
    case WT_SERVING_CACHE_MISS:
        write_miss(text, finding, serving->requests);
        break;
    case WT_SERVING_SLOTS_BUSY:
        WRITE("All slots were busy (%u in use): %.0f of %.0f request%s waited in the queue, "
              "request %" PRIu64 " for %s.",
              finding->request->busy_slots, finding->count, serving->requests,
              WT_PLURAL(serving->requests), finding->request->id, WT_DURATION(finding->ms));
        break;
    case WT_SERVING_DRAFT:
        WRITE("The draft model does not pay: %s of %.0f drafted tokens were accepted, and drafting "
              "takes %s of decode time. A token costs %s ms, and without it would cost at most %s.",
              WT_PERCENT(finding->share), finding->count, WT_PERCENT(finding->drafting_share),
              WT_FIGURE(finding->ms), WT_FIGURE(finding->other_ms));
        break;
    case WT_SERVING_LONG_CONTEXT:
        WRITE("The cost of a token grows with the context: from %s ms at position %.0f to %s ms at "
              "%.0f.",
              WT_FIGURE(serving->line.from_ms), serving->line.from_pos,
              WT_FIGURE(serving->line.to_ms), serving->line.to_pos);
        break;
    default:
        WRITE("Sampling%s takes %s of decode time: %s ms a token, against %s ms in the model.",
              kind == WT_SERVING_GRAMMAR ? ", in the grammar," : "", WT_PERCENT(finding->share),
              WT_FIGURE(finding->ms), WT_FIGURE(finding->other_ms));
    }
}

void wt_append_serving(GString *text, const struct wt_findings *findings, enum wt_serving_kind kind)
{
    const struct wt_evidence *evidence = &findings->run->evidence;
    int server = !wt_is_from_adapter(evidence)                ? OTHER
                 : strcmp(evidence->capture.source, "ollama") ? LLAMA
                                                              : OLLAMA;
    write_finding(text, &findings->serving, kind);
    if (findings->serving.of[kind].is_felt && *kinds[kind].advice[server])
        WRITE(" %s", kinds[kind].advice[server]);
}

void wt_append_request(GString *text, const struct wt_ctx_request *request)
{
    struct wt_request_figures figures = wt_figures_of(request);
    WRITE("Request %" PRIu64 " got %u token%s", request->id, request->tokens,
          WT_PLURAL(request->tokens));
    if (!isnan(figures.tokens_per_second))
        WRITE(" at %s a second, with a longest gap of %s", WT_FIXED(figures.tokens_per_second, 1),
              WT_DURATION(figures.longest_gap_ms));
    if (!isnan(figures.ttft_ms))
        WRITE("; the first came after %s", WT_DURATION(figures.ttft_ms));
    if (figures.queue_ms >= 1)
        WRITE(", %s of that in the queue", WT_DURATION(figures.queue_ms));
    if (!isnan(figures.prompt_tokens))
        WRITE("; %u prompt token%s computed", request->prompt_tokens,
              request->prompt_tokens == 1 ? " was" : "s were");
    if (figures.cached_tokens > 0)
        WRITE(" and %u cached", request->cached_tokens);
    if (request->shifts)
        WRITE("; its context was shifted %u time%s", request->shifts, WT_PLURAL(request->shifts));
    WRITE(".");
}
