#include "engine/serve/draft.h"

#include <string.h>

#define SHORTEST_MATCH 2
#define LONGEST_MATCH 4

size_t draft_lookup(uint32_t *tokens, size_t length, size_t most)
{
    size_t best = 0, best_end = 0;
    for (size_t end = length - 1; end && best < LONGEST_MATCH; end--) {
        size_t match = 0;
        while (match < LONGEST_MATCH && match < end &&
               tokens[end - 1 - match] == tokens[length - 1 - match])
            match++;
        if (match > best) {
            best = match;
            best_end = end;
        }
    }
    if (best < SHORTEST_MATCH)
        return 0;
    const size_t count = length - best_end < most ? length - best_end : most;
    memcpy(tokens + length, tokens + best_end, count * sizeof *tokens);
    return count;
}

bool draft_chain(struct forward *forward, struct kv_cache *cache, uint32_t *tokens, size_t length,
                 size_t count, struct failure *failure)
{
    for (size_t pos = length - 1; pos < length - 1 + count; pos++) {
        const struct batch step = {tokens + pos, &(struct segment){cache, pos, 1, 1}, 1,
                                   .draft = true};
        if (!forward_run(forward, &step, failure))
            return false;
        tokens[pos + 1] = forward_best(forward, 0);
    }
    return true;
}
