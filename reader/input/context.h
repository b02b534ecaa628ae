/* What a trace's .ctx says of the whole capture. Spans, stretches and samples are too many to
 * keep: whoever needs them reads the file again, with wt_context_reread(). */
#ifndef WT_READER_INPUT_CONTEXT_H
#define WT_READER_INPUT_CONTEXT_H

#include "reader/base/map.h"
#include "reader/input/cursor.h"

/* What a .ctx must say of its trace. */
struct wt_identity {
    enum wt_trace_kind kind;
    int has_record;
    uint64_t hash;
};

struct wt_context {
    char *path;  /* where it is or would be; NULL for standard input */
    int present; /* and it belongs to the trace; if not, the rest is zeros */
    uint64_t records;
    struct wt_ctx_capture capture;
    struct wt_ctx_counts counts;
    struct wt_vec frame_ms; /* double, for every frame */
    struct wt_vec compiles; /* struct wt_ctx_compile */
};

/* A .ctx that is unreadable or of another capture is left out, with a note. */
void wt_context_load(struct wt_context *context, const char *trace_path, struct wt_identity trace,
                     struct wt_vec *notes);
void wt_context_free(struct wt_context *context);

/* Opens a cursor on the records that were loaded; without a .ctx it gives none. */
void wt_context_reread(const struct wt_context *context, struct wt_cursor *cursor);

#endif
