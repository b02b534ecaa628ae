#include "engine/model/vocab.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TOKENS ((size_t)1 << 20)
#define MAX_PIECE 1024

static int by_name(const void *a, const void *b)
{
    return span_compare(((const struct piece *)a)->name, ((const struct piece *)b)->name);
}

static int longest_first(const void *a, const void *b)
{
    const size_t left = ((const struct piece *)a)->name.size,
                 right = ((const struct piece *)b)->name.size;
    return left != right ? (left < right) - (left > right) : by_name(a, b);
}

const struct piece *vocab_find_user(const struct vocab *vocab, struct span name)
{
    const struct piece wanted = {.name = name};
    return bsearch(&wanted, vocab->user_pieces, vocab->n_user_pieces, sizeof wanted, longest_first);
}

const struct piece *vocab_find(const struct vocab *vocab, struct span name)
{
    const struct piece wanted = {.name = name};
    return bsearch(&wanted, vocab->pieces, vocab->n_pieces, sizeof wanted, by_name);
}

static bool load_settings(struct vocab *vocab, const struct gguf *gguf, struct failure *failure)
{
    size_t unknown = 0, bos = 1, eos = 2, add_bos = 1, add_space = 1;
    const size_t last = vocab->size - 1;
    if (!gguf_count(gguf, "tokenizer.ggml.unknown_token_id", 0, last, &unknown, failure) ||
        !gguf_count(gguf, "tokenizer.ggml.bos_token_id", 0, last, &bos, failure) ||
        !gguf_count(gguf, "tokenizer.ggml.eos_token_id", 0, last, &eos, failure) ||
        !gguf_count(gguf, "tokenizer.ggml.add_bos_token", 0, 1, &add_bos, failure) ||
        !gguf_count(gguf, "tokenizer.ggml.add_space_prefix", 0, 1, &add_space, failure))
        return false;
    vocab->bos = (uint32_t)bos;
    vocab->eos = (uint32_t)eos;
    vocab->add_bos = add_bos;
    vocab->add_space = add_space;
    for (size_t byte = 0; byte < 256; byte++)
        vocab->byte_token[byte] = (uint32_t)unknown;
    return true;
}

/* A byte token is named <0xNN>. */
static bool add_byte(struct vocab *vocab, struct piece piece, char *room, struct failure *failure)
{
    const char *name = piece.name.at;
    if (piece.name.size != 6 || memcmp(name, "<0x", 3) != 0 || !isxdigit((unsigned char)name[3]) ||
        !isxdigit((unsigned char)name[4]) || name[5] != '>')
        return FAIL(failure, "byte token %u is not named <0xNN>", piece.token);
    const unsigned long byte = strtoul(name + 3, NULL, 16);
    vocab->byte_token[byte] = piece.token;
    room[0] = (char)byte;
    vocab->text[piece.token].size = 1;
    return true;
}

/* `room` takes the printed text and then the name. */
static void add_piece(struct vocab *vocab, struct piece piece, char *room)
{
    const struct span name = piece.name;
    const size_t mark = strlen(SPACE_MARK);
    size_t size = 0;
    for (size_t i = 0; i < name.size; size++) {
        const bool space = name.size - i >= mark && !memcmp(name.at + i, SPACE_MARK, mark);
        room[size] = *(space ? " " : name.at + i);
        i += space ? mark : 1;
    }
    vocab->text[piece.token].size = size;
    piece.name.at = memcpy(room + size, name.at, name.size);
    vocab->pieces[vocab->n_pieces++] = piece;
}

static bool allocate(struct vocab *vocab, const struct gguf_key *names, char **room,
                     struct arena *arena, struct failure *failure)
{
    size_t bytes = 0;
    const uint8_t *next = names->values;
    for (size_t token = 0; token < vocab->size; token++) {
        const size_t size = gguf_next_string(&next).size;
        if (size > MAX_PIECE)
            return FAIL(failure, "token %zu has %zu bytes; the limit is %d", token, size,
                        MAX_PIECE);
        bytes += size;
    }
    *room = arena_alloc(arena, bytes, 2);
    vocab->text = arena_alloc(arena, vocab->size, sizeof *vocab->text);
    vocab->pieces = arena_alloc(arena, vocab->size, sizeof *vocab->pieces);
    vocab->user_pieces = arena_alloc(arena, vocab->size, sizeof *vocab->user_pieces);
    return arena_check(arena, "the vocabulary", failure);
}

bool vocab_load(struct vocab *vocab, const struct gguf *gguf, struct arena *arena,
                struct failure *failure)
{
    if (!gguf_expect(gguf, "tokenizer.ggml.model", "llama", failure))
        return false;
    const struct gguf_key *kinds = gguf_array(gguf, "tokenizer.ggml.token_type", GGUF_I32, failure);
    const struct gguf_key *scores = gguf_array(gguf, "tokenizer.ggml.scores", GGUF_F32, failure);
    const struct gguf_key *names = gguf_array(gguf, "tokenizer.ggml.tokens", GGUF_STRING, failure);
    if (!names || !scores || !kinds)
        return false;
    *vocab = (struct vocab){.size = names->count};
    if (!vocab->size || vocab->size > MAX_TOKENS)
        return FAIL(failure, "it has %zu tokens; the limits are 1 to %zu", vocab->size, MAX_TOKENS);
    if (scores->count != vocab->size || kinds->count != vocab->size)
        return FAIL(failure, "it has %zu tokens, but %zu scores and %zu token types", vocab->size,
                    scores->count, kinds->count);
    char *room;
    if (!load_settings(vocab, gguf, failure) || !allocate(vocab, names, &room, arena, failure))
        return false;

    const uint8_t *next = names->values;
    for (uint32_t token = 0; token < vocab->size; token++) {
        struct piece piece = {.name = gguf_next_string(&next), .token = token};
        int32_t kind;
        memcpy(&kind, kinds->values + token * sizeof kind, sizeof kind);
        memcpy(&piece.score, scores->values + token * sizeof piece.score, sizeof piece.score);
        vocab->text[token].at = room;
        if (kind == TOKEN_BYTE && !add_byte(vocab, piece, room, failure))
            return false;
        if (kind == TOKEN_NORMAL || kind == TOKEN_USER)
            add_piece(vocab, piece, room);
        if (kind == TOKEN_USER && piece.name.size)
            vocab->user_pieces[vocab->n_user_pieces++] = vocab->pieces[vocab->n_pieces - 1];
        room += 2 * piece.name.size;
    }
    qsort(vocab->pieces, vocab->n_pieces, sizeof *vocab->pieces, by_name);
    qsort(vocab->user_pieces, vocab->n_user_pieces, sizeof *vocab->user_pieces, longest_first);
    return true;
}
