/* Which tokens of a prompt an earlier one had too, at any position. It keeps only hashes of short
 * runs of tokens, in memory. */
#ifndef WT_LOADER_LLAMA_REPEATS_H
#define WT_LOADER_LLAMA_REPEATS_H

#include "loader/llama/events.h"

#define WT_REPEAT_SLOTS (1 << 17)

struct wt_repeats {
    struct {
        uint32_t hash, request;
    } seen[WT_REPEAT_SLOTS];
};

/* Counts the repeated tokens of one sequence in a batch, and remembers them all. */
uint32_t wt_count_repeats(struct wt_repeats *repeats, const struct wt_llama_token *tokens,
                          uint32_t count, uint16_t sequence, uint32_t request);

#endif
