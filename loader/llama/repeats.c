#include "loader/llama/repeats.h"

#include <stdbool.h>

#define RUN 8 /* tokens; each leaves the hash after so many shifts */

uint32_t wt_count_repeats(struct wt_repeats *repeats, const struct wt_llama_token *tokens,
                          uint32_t count, uint16_t sequence, uint32_t request)
{
    uint64_t run = 0;
    uint32_t length = 0, repeated = 0;
    for (const struct wt_llama_token *token = tokens; token < tokens + count; token++) {
        if (token->sequence != sequence || token->id < 0)
            continue;
        run = (run << 64 / RUN) + (uint64_t)(token->id + 1LL) * 0x9e3779b97f4a7c15;
        if (++length < RUN)
            continue;
        uint64_t hash = run * 0xbf58476d1ce4e5b9;
        __typeof__(&repeats->seen[0]) slot = &repeats->seen[(hash >> 40) % WT_REPEAT_SLOTS];
        bool is_known = slot->hash == (uint32_t)(hash >> 8);
        repeated += is_known && slot->request != request;
        if (!is_known)
            *slot = (__typeof__(*slot)){(uint32_t)(hash >> 8), request};
    }
    return repeated;
}
