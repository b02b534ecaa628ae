/* One thing on its way to the files. It owns nothing, and can be copied as bytes with its body. */
#ifndef WT_LOADER_ENTRY_H
#define WT_LOADER_ENTRY_H

#include "bpf/shared.h"

/* Beside these, an entry can be of any enum wt_ctx_kind, with that record as its body. */
enum {
    WT_ENTRY_WINDOW = 1000, /* struct wt_window_message */
    WT_ENTRY_FRAME,         /* struct wt_frame_message and its rows */
    WT_ENTRY_LOSS,          /* struct wt_loss */
    WT_ENTRY_STREAM         /* no body: the stream has begun */
};

struct wt_loss {
    uint64_t records, context;
};

struct wt_entry {
    uint16_t kind;
    uint16_t stream; /* WT_NO_STREAM: about the whole process, so for every file */
    uint32_t size;
    uint64_t time_ns;
    const void *body;
};

/* Where entries go. */
struct wt_outlet {
    void (*put)(void *receiver, const struct wt_entry *entry);
    void *receiver;
};

/* Puts a .ctx record about the whole process, followed by `text` unless that is NULL. */
void wt_put_context(const struct wt_outlet *outlet, enum wt_ctx_kind kind, uint64_t time_ns,
                    const void *record, size_t size, const char *text);
void wt_put_note(const struct wt_outlet *outlet, uint64_t time_ns, const char *sentence);

#endif
