/* The .ctx beside a trace. */
#ifndef WT_READER_INPUT_CONTEXT_H
#define WT_READER_INPUT_CONTEXT_H

#include "analysis/run.h"
#include "reader/input/cursor.h"

/* What a .ctx must say of its trace. */
struct wt_identity {
    enum wt_trace_kind kind;
    bool has_record;
    uint64_t hash;
};

struct wt_context {
    char *path;       /* where it is or would be; NULL for standard input */
    uint64_t bytes;   /* of the records that were loaded */
    bool *is_refused; /* the caller's: set, after a message, by any pass that meets a limit */
};

/* FILE.ctx; for FILE.gz also the name it had before, and that name compressed as well. The caller
 * frees it. */
char *wt_context_path(const char *trace);

/* Fills in the run's evidence from the records of `kinds`, and its stream. A .ctx that is
 * unreadable or of another capture is left out, with a note. */
void wt_context_load(struct wt_context *context, struct wt_run *run, const char *trace_path,
                     struct wt_identity trace, uint32_t kinds, GPtrArray *notes, bool *is_refused);

/* Sums the evidence again, over that range alone. */
void wt_context_narrow(struct wt_run *run, struct wt_range range);

/* Opens a cursor on the records that were loaded; without a .ctx it gives none. */
void wt_context_reread(const struct wt_context *context, struct wt_cursor *cursor);

#endif
