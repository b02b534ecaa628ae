/* Loads the model, then serves the prompts: one after another, or several at once. */
#ifndef ENGINE_SERVE_H
#define ENGINE_SERVE_H

#include "engine/serve/decode.h"

struct serve_settings {
    struct engine_settings engine;
    struct decode_settings decode;
    const char *prompt, *prompts;
    size_t rounds, parallel;
    bool inspect;
};

bool serve(const struct serve_settings *settings, struct failure *failure);

#endif
