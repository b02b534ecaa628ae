#include "engine/model/tokenize.h"

#include <string.h>

/* Symbols are known by the offset of their first byte. */
struct symbol {
    uint32_t size, previous;
    const struct piece *joined; /* what it makes with the next symbol, if anything */
};

struct merger {
    const struct vocab *vocab;
    char *text;
    size_t size;
    struct symbol *symbols; /* [size] */
    uint32_t *winners;      /* [2 * size]: a tournament among the symbols; [1] has the best pair */
};

static uint32_t better(const struct merger *merger, uint32_t a, uint32_t b)
{
    const struct piece *left = merger->symbols[a].joined, *right = merger->symbols[b].joined;
    if (!left || !right)
        return left ? a : b;
    if (left->score == right->score)
        return a < b ? a : b;
    return left->score > right->score ? a : b;
}

static void rate(struct merger *merger, uint32_t at)
{
    struct symbol *symbol = &merger->symbols[at];
    const size_t next = at + symbol->size;
    symbol->joined = NULL;
    if (symbol->size && next < merger->size) {
        const struct span both = {merger->text + at, symbol->size + merger->symbols[next].size};
        symbol->joined = vocab_find(merger->vocab, both);
    }
    uint32_t *winners = merger->winners;
    winners[merger->size + at] = at;
    for (size_t node = (merger->size + at) / 2; node; node /= 2)
        winners[node] = better(merger, winners[2 * node], winners[2 * node + 1]);
}

static void join(struct merger *merger, uint32_t at)
{
    struct symbol *symbols = merger->symbols;
    const uint32_t absorbed = at + symbols[at].size;
    symbols[at].size += symbols[absorbed].size;
    symbols[absorbed].size = 0;
    if (at + symbols[at].size < merger->size)
        symbols[at + symbols[at].size].previous = at;
    rate(merger, absorbed);
    rate(merger, at);
    rate(merger, symbols[at].previous);
}

static void split_into_characters(struct merger *merger)
{
    uint32_t start = 0;
    for (uint32_t at = 0; at < merger->size; at++) {
        const unsigned lead = (unsigned char)merger->text[start];
        const unsigned length = lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
        if (at - start == length || (merger->text[at] & 0xc0) != 0x80) {
            merger->symbols[at].previous = start;
            start = at;
        }
        merger->symbols[start].size++;
    }
    for (uint32_t at = 0; at < merger->size; at++)
        rate(merger, at);
}

static void mark_spaces(struct merger *merger, struct span text)
{
    char *end = merger->text;
    if (text.size && merger->vocab->add_space)
        end = stpcpy(end, SPACE_MARK);
    for (size_t i = 0; i < text.size; i++) {
        if (text.at[i] == ' ')
            end = stpcpy(end, SPACE_MARK);
        else
            *end++ = text.at[i];
    }
    merger->size = (size_t)(end - merger->text);
}

static size_t append(uint32_t *tokens, size_t room, size_t count, uint32_t token)
{
    if (count < room)
        tokens[count] = token;
    return count + 1;
}

static size_t collect(const struct merger *merger, uint32_t *tokens, size_t room, size_t count)
{
    const struct vocab *vocab = merger->vocab;
    for (size_t at = 0; at < merger->size; at += merger->symbols[at].size) {
        const struct span name = {merger->text + at, merger->symbols[at].size};
        const struct piece *piece = vocab_find(vocab, name);
        if (piece)
            count = append(tokens, room, count, piece->token);
        for (size_t i = 0; !piece && i < name.size; i++)
            count = append(tokens, room, count, vocab->byte_token[(unsigned char)name.at[i]]);
    }
    return count;
}

static void merge(struct merger *merger, struct span text)
{
    mark_spaces(merger, text);
    memset(merger->symbols, 0, merger->size * sizeof *merger->symbols);
    memset(merger->winners, 0, 2 * merger->size * sizeof *merger->winners);
    split_into_characters(merger);
    while (merger->symbols[merger->winners[1]].joined)
        join(merger, merger->winners[1]);
}

/* Sets owners[i] to the user-defined token that byte i is part of. The longest tokens choose first,
 * and of one length the leftmost. */
static void find_user_tokens(const struct vocab *vocab, struct span text,
                             const struct piece **owners)
{
    for (size_t i = 0; i < vocab->n_user_pieces; i++) {
        const size_t size = vocab->user_pieces[i].name.size;
        if (i && size == vocab->user_pieces[i - 1].name.size)
            continue;
        for (size_t end = 1, unowned = 0; end <= text.size; end++) {
            unowned = owners[end - 1] ? 0 : unowned + 1;
            const struct piece *piece =
                unowned < size ? NULL
                               : vocab_find_user(vocab, (struct span){text.at + end - size, size});
            for (size_t at = end - size; piece && at < end; at++)
                owners[at] = piece;
            unowned = piece ? 0 : unowned;
        }
    }
}

static size_t encode(struct merger *merger, struct span text, const struct piece **owners,
                     uint32_t *tokens, size_t room)
{
    const struct vocab *vocab = merger->vocab;
    size_t count = vocab->add_bos ? append(tokens, room, 0, vocab->bos) : 0;
    find_user_tokens(vocab, text, owners);
    for (size_t at = 0, end = 0; at < text.size; at = end) {
        if (owners[at]) {
            end += owners[at]->name.size;
            count = append(tokens, room, count, owners[at]->token);
            continue;
        }
        while (end < text.size && !owners[end])
            end++;
        merge(merger, (struct span){text.at + at, end - at});
        count = collect(merger, tokens, room, count);
    }
    return count;
}

bool tokenize(const struct vocab *vocab, struct span text, uint32_t *tokens, size_t room,
              size_t *count, struct failure *failure)
{
    struct arena arena = {0};
    const size_t most = (text.size + 1) * strlen(SPACE_MARK) + 1;
    struct merger merger = {.vocab = vocab};
    merger.text = arena_alloc(&arena, most, 1);
    merger.symbols = arena_alloc(&arena, most, sizeof *merger.symbols);
    merger.winners = arena_alloc(&arena, 2 * most, sizeof *merger.winners);
    const struct piece **owners = arena_alloc(&arena, text.size + 1, sizeof(const struct piece *));
    const bool ok = arena_check(&arena, "the prompt", failure);
    if (ok)
        *count = encode(&merger, text, owners, tokens, room);
    arena_free(&arena);
    return ok;
}
