/* A SentencePiece vocabulary: its pieces, and what each prints. */
#ifndef ENGINE_VOCAB_H
#define ENGINE_VOCAB_H

#include "engine/model/gguf.h"

#define SPACE_MARK "\xe2\x96\x81" /* U+2581, which stands for a space in a piece */

enum token_kind {
    TOKEN_NORMAL = 1,
    TOKEN_UNKNOWN = 2,
    TOKEN_CONTROL = 3,
    TOKEN_USER = 4,
    TOKEN_BYTE = 6
};

struct piece {
    struct span name;
    float score;
    uint32_t token;
};

struct vocab {
    size_t size;
    struct span *text;    /* [size]: what each token prints */
    struct piece *pieces; /* those that a prompt can spell, sorted by name */
    size_t n_pieces;
    struct piece *user_pieces; /* the user-defined among them: longest first, then by name */
    size_t n_user_pieces;
    uint32_t byte_token[256]; /* the unknown token, for a byte that has none */
    uint32_t bos, eos;
    bool add_bos, add_space;
};

/* Copies what it needs into `arena`. */
bool vocab_load(struct vocab *vocab, const struct gguf *gguf, struct arena *arena,
                struct failure *failure);
const struct piece *vocab_find(const struct vocab *vocab, struct span name);
const struct piece *vocab_find_user(const struct vocab *vocab, struct span name);

#endif
