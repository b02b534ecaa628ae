/* Reads a .ctx a record at a time. */
#ifndef WT_READER_INPUT_CURSOR_H
#define WT_READER_INPUT_CURSOR_H

#include "format/ctx.h"
#include "reader/input/source.h"

#define WT_CTX_MEMBER_(NAME, number, name) struct wt_ctx_##name name;

struct wt_cursor {
    struct wt_source source;
    uint64_t read, limit; /* records */
    enum wt_ctx_kind kind;
    union {
        WT_CTX_KINDS(WT_CTX_MEMBER_)
    };
    const char *text; /* what follows the struct, without a NUL; it lasts until the next record */
    size_t text_size;
};

#define WT_CTX_BIT(NAME) (1U << WT_CTX_##NAME)

/* Reads at most `limit` records, so that every pass over a growing file sees the same ones.
 * Returns NULL, or why the file cannot be read. Close the cursor either way. */
const char *wt_cursor_open(struct wt_cursor *cursor, const char *path, uint64_t limit);
void wt_cursor_close(struct wt_cursor *cursor);

/* Moves to the next record of one of `kinds`, a set of WT_CTX_BIT. Returns 0 at the end. */
int wt_cursor_next(struct wt_cursor *cursor, unsigned kinds);

static inline double wt_span_ms(const struct wt_ctx_span *span)
{
    return (double)wt_span_ns(span) / 1e6;
}

#endif
