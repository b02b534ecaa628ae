#include "reader/input/cursor.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

#define WEIGH_EVERY_BYTES (256 << 10)

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

const char *wt_cursor_open(struct wt_cursor *cursor, const char *path, uint64_t limit,
                           enum wt_limit memory_limit, bool *is_refused)
{
    struct wt_ctx_header header;
    *cursor = (struct wt_cursor){
        .limit = limit, .memory_limit = memory_limit, .heap_bytes = heap_bytes()};
    cursor->is_refused = is_refused;
    if (wt_source_open(&cursor->source, path))
        return strerror(errno);
    if (!wt_source_has(&cursor->source, sizeof header))
        return "it has no whole header";
    memcpy(&header, cursor->source.at, sizeof header);
    cursor->source.at += sizeof header;
    if (memcmp(header.magic, WT_CTX_MAGIC, sizeof header.magic) != 0)
        return "wtrace-bpf did not write it";
    return wt_ctx_decoder_init(&cursor->decoder, header.version)
               ? NULL
               : "its version needs a newer wtrace";
}

void wt_cursor_close(struct wt_cursor *cursor)
{
    wt_source_close(&cursor->source);
}

static bool may_go_on(struct wt_cursor *cursor)
{
    if (cursor->read - cursor->weighed_at >= WEIGH_EVERY_BYTES && !*cursor->is_refused) {
        size_t now = heap_bytes(), kept = now > cursor->heap_bytes ? now - cursor->heap_bytes : 0;
        *cursor->is_refused = wt_is_past(cursor->memory_limit, kept >> 20, cursor->source.name);
        cursor->weighed_at = cursor->read;
    }
    return !*cursor->is_refused;
}

bool wt_cursor_next(struct wt_cursor *cursor, uint32_t kinds)
{
    struct wt_source *source = &cursor->source;
    while (cursor->read < cursor->limit && may_go_on(cursor)) {
        if (!source->ended)
            wt_source_has(source, WT_CTX_MAX_RECORD);
        const uint8_t *start = (const uint8_t *)source->at, *at = start;
        if (!wt_ctx_decode(&cursor->decoder, &at, wt_source_left(source), kinds, &cursor->record))
            return false;
        source->at += at - start;
        cursor->read += (uint64_t)(at - start);
        if (cursor->record.kind)
            return true;
    }
    return false;
}
