/* SentencePiece's byte-pair encoding: from single characters, join the neighbours that make the
 * best-scoring piece, leftmost first, until none do. What is no piece becomes byte tokens.
 * As in llama.cpp, user-defined tokens are split out first, and each stretch between them is
 * encoded as a text of its own. */
#ifndef ENGINE_TOKENIZE_H
#define ENGINE_TOKENIZE_H

#include "engine/model/vocab.h"

/* Stores at most `room` tokens; *count is how many there are, which may be more. */
bool tokenize(const struct vocab *vocab, struct span text, uint32_t *tokens, size_t room,
              size_t *count, struct failure *failure);

#endif
