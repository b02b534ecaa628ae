/* Guesses at the tokens that follow tokens[0, length), written from tokens[length] on. */
#ifndef ENGINE_DRAFT_H
#define ENGINE_DRAFT_H

#include "engine/compute/forward.h"

/* Prompt lookup: what followed the latest and longest earlier match of the last 2 to 4 tokens.
 * Returns how many it wrote, up to `most`. */
size_t draft_lookup(uint32_t *tokens, size_t length, size_t most);

/* Runs the model `count` times with one expert a token. The cache holds all but the last token. */
bool draft_chain(struct forward *forward, struct kv_cache *cache, uint32_t *tokens, size_t length,
                 size_t count, struct failure *failure);

#endif
