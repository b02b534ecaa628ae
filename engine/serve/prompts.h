/* The prompts to serve: one text, or the lines of a file as they arrive, round after round. */
#ifndef ENGINE_PROMPTS_H
#define ENGINE_PROMPTS_H

#include <stdio.h>

#include "engine/model/gguf.h"
#include "engine/model/model.h"

struct prompts {
    const char *text, *path; /* one of the two; borrowed */
    size_t rounds;           /* 0: for ever */
    size_t round, line;      /* from 0; of the last prompt, from 1 */
    struct arena arena;
    FILE *input;
    char *buffer, *copy;
    size_t copied, replayed;
};

enum next_prompt {
    PROMPT_READY,
    PROMPT_END,
    PROMPT_FAILED
};

/* The caller has set the first three members. Call prompts_close() even if it fails. */
bool prompts_open(struct prompts *prompts, struct failure *failure);
void prompts_close(struct prompts *prompts);

/* The text lasts until the next call. */
enum next_prompt prompts_next(struct prompts *prompts, struct span *text, struct failure *failure);

/* The same as tokens, of which there is room for the model's context. */
enum next_prompt prompts_next_tokens(struct prompts *prompts, const struct model *model,
                                     uint32_t *tokens, size_t *count, struct failure *failure);

/* Whether the next has at least begun to arrive. The input must not be buffered. */
bool prompts_are_waiting(const struct prompts *prompts);

#endif
