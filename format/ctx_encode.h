/* Writes the records of .ctx, in the current version. */
#ifndef WT_FORMAT_CTX_ENCODE_H
#define WT_FORMAT_CTX_ENCODE_H

#include <stddef.h>

#include "format/ctx.h"

#define WT_CTX_MAX_ENCODED 8192

/* `body` is the struct for `kind`. Writes at most WT_CTX_MAX_ENCODED bytes, and returns how many.
 */
size_t wt_ctx_encode(uint8_t *out, enum wt_ctx_kind kind, const void *body);

/* Visits the id of each definition that the record needs. */
void wt_ctx_each_id(enum wt_ctx_kind kind, const void *body,
                    void (*visit)(uint32_t id, void *context), void *context);

#endif
