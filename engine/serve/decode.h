/* One request: the prompt, then windows until it is done. This is the loop that wtrace traces. */
#ifndef ENGINE_DECODE_H
#define ENGINE_DECODE_H

#include "engine/engine.h"
#include "engine/serve/output.h"

#define MAX_DRAFTS (MAX_BATCH - 1)

enum draft_source {
    DRAFT_AUTO, /* prompt lookup, and the model where that finds nothing */
    DRAFT_LOOKUP,
    DRAFT_MODEL
};

struct decode_settings {
    size_t tokens, drafts; /* at most: of a request; of a window */
    enum draft_source source;
    bool adapt_async, timing;
};

struct decoder {
    struct engine *engine;
    struct wtrace_loop *trace;
    const struct decode_settings *settings;
    struct output output;
    uint32_t *tokens; /* [context + 1]; a request's prompt is put here */
};

bool decode_request(struct decoder *decoder, size_t prompt_tokens, struct failure *failure);

/* Instead of generating, prints the prompt's tokens and the logits that follow them. */
bool decode_inspect(struct decoder *decoder, size_t prompt_tokens, struct failure *failure);

#endif
