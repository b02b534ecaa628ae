/* One thing on its way from the drain to the sinks. It owns nothing, and can be copied as bytes
 * with what it points to. */
#ifndef WT_LOADER_SINKS_ENTRY_H
#define WT_LOADER_SINKS_ENTRY_H

#include "analysis/requests/tracker.h"
#include "bpf/messages.h"

/* Beside these, an entry can be of any enum wt_ctx_kind, with that record as its body. */
enum {
    WT_ENTRY_WINDOW = 1000, /* a span; `trace` is the struct wt_window */
    WT_ENTRY_FRAME,         /* a span; `trace` is the struct wt_frame_message with its rows */
    WT_ENTRY_LOSS,          /* struct wt_loss */
    WT_ENTRY_LOOP,          /* struct wt_ctx_capture: a loop has begun in this slot */
    WT_ENTRY_CLOSED,        /* no body: it has closed. From here on, no file takes them */
    WT_ENTRY_INCIDENT,      /* struct wt_incident */
    WT_ENTRY_TOKENS,        /* struct wt_tokens */
    WT_ENTRY_TARGET,        /* struct wt_ctx_capture: a process has come, or has changed */
    WT_ENTRY_GONE           /* no body: it has ended */
};

#define WT_ANY_PROCESS 0xffff

struct wt_loss {
    uint64_t records, context;
};

/* Something worth an excerpt. */
struct wt_incident {
    enum {
        WT_INCIDENT_SLOW, /* of which there can be a storm */
        WT_INCIDENT_OTHER
    } kind;
    uint16_t loop, process; /* as in an entry; a loop implies its process */
    uint64_t start_ns, end_ns;
    char reason[64];
};

struct wt_entry {
    uint16_t kind;
    uint16_t loop;              /* WT_NO_LOOP: it is about the whole process */
    uint16_t process;           /* an index, or WT_ANY_PROCESS */
    bool is_outlier, is_prompt; /* of a span, as is `median_ns` */
    uint32_t size, trace_size;
    uint64_t time_ns, median_ns;
    const void *body, *trace;
};

static inline bool wt_is_for_files(const struct wt_entry *entry)
{
    return entry->kind < WT_ENTRY_CLOSED;
}

/* A record about a whole process. */
static inline struct wt_entry wt_process_entry(enum wt_ctx_kind kind, uint32_t process,
                                               uint64_t time_ns, const void *record, size_t size)
{
    return (struct wt_entry){.kind = (uint16_t)kind,
                             .loop = WT_NO_LOOP,
                             .process = (uint16_t)process,
                             .size = (uint32_t)size,
                             .time_ns = time_ns,
                             .body = record};
}

/* The bytes of a span that are in use. */
static inline uint32_t wt_span_size(const struct wt_ctx_span *span)
{
    return (uint32_t)(offsetof(struct wt_ctx_span, parts) + span->n_parts * sizeof *span->parts);
}

#endif
