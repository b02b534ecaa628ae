/* Several requests in one batch. Each window has a token of each request that generates, and as
 * much of the others' prompts as fits. The texts come out in the order of the prompts. */
#ifndef WT_ENGINE_SERVE_PARALLEL_H
#define WT_ENGINE_SERVE_PARALLEL_H

#include "engine/serve/decode.h"
#include "engine/serve/prompts.h"

bool decode_in_parallel(struct decoder *decoder, struct prompts *prompts, size_t slots,
                        struct failure *failure);

#endif
