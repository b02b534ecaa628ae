#include "loader/output/entry.h"

#include <string.h>

void wt_put_context(const struct wt_outlet *outlet, enum wt_ctx_kind kind, uint64_t time_ns,
                    const void *record, size_t size, const char *text)
{
    uint64_t body[512];
    size_t length = text ? strnlen(text, sizeof body - size) : 0;
    memcpy(body, record, size);
    if (length)
        memcpy((char *)body + size, text, length);
    struct wt_entry entry = {(uint16_t)kind, WT_NO_STREAM, (uint32_t)(size + length), time_ns,
                             body};
    outlet->put(outlet->receiver, &entry);
}

void wt_put_note(const struct wt_outlet *outlet, uint64_t time_ns, const char *sentence)
{
    struct wt_ctx_note note = {time_ns};
    wt_put_context(outlet, WT_CTX_NOTE, time_ns, &note, sizeof note, sentence);
}
