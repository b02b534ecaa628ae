/* Reads a .ctx a record at a time. */
#ifndef WT_READER_INPUT_CURSOR_H
#define WT_READER_INPUT_CURSOR_H

#include "format/ctx_decode.h"
#include "reader/input/limits.h"
#include "reader/input/source.h"

struct wt_cursor {
    struct wt_source source;
    struct wt_ctx_decoder decoder;
    uint64_t read, limit; /* bytes of records */
    struct wt_ctx_record record;
    /* Whoever takes the records may keep only so much more memory than when it began. */
    enum wt_limit memory_limit;
    size_t heap_bytes;
    uint64_t weighed_at; /* a value of `read` */
    bool *is_refused;    /* set past that limit, after a message; the caller's */
};

/* Reads at most `limit` bytes, so that every pass over a growing file sees the same records.
 * Returns NULL, or why the file cannot be read. Close the cursor either way. */
const char *wt_cursor_open(struct wt_cursor *cursor, const char *path, uint64_t limit,
                           enum wt_limit memory_limit, bool *is_refused);
void wt_cursor_close(struct wt_cursor *cursor);

/* Moves to the next record of one of `kinds`, a set of WT_CTX_BIT. Returns false at the end. */
bool wt_cursor_next(struct wt_cursor *cursor, uint32_t kinds);

#endif
