/* Reads the records of a .ctx of any version. Any bytes are safe. */
#ifndef WT_FORMAT_CTX_DECODE_H
#define WT_FORMAT_CTX_DECODE_H

#include <stddef.h>

#include "format/ctx.h"

#define WT_CTX_MAX_RECORD (65535 + 16) /* a longer one ends the file */
#define WT_CTX_MAX_FILE_CAUSES 64

struct wt_ctx_decoder {
    uint32_t version;
    uint32_t causes[WT_CTX_MAX_FILE_CAUSES]; /* ours, by the file's number */
    /* A stack of version 1 is text. It is given out as its frames, and then as a stack. */
    uint32_t last_frame_id, depth;
    size_t text_done;
};

/* False if the version is newer than ours. */
bool wt_ctx_decoder_init(struct wt_ctx_decoder *decoder, uint32_t version);

/* Takes one step through `size` bytes at *at, and moves *at past what is done with. Returns false
 * if they hold no whole record. Otherwise `record` has the next record if its kind is in `kinds`, a
 * set of WT_CTX_BIT, and kind 0 if not. Causes are turned into ours. */
bool wt_ctx_decode(struct wt_ctx_decoder *decoder, const uint8_t **at, size_t size, uint32_t kinds,
                   struct wt_ctx_record *record);

#endif
