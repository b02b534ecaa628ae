/* One trace with its .ctx, and the counts of what is in it and what is not. */
#ifndef WT_LOADER_TRACE_FILE_H
#define WT_LOADER_TRACE_FILE_H

#include "loader/dictionary.h"
#include "loader/sinks/entry.h"
#include "loader/sinks/out_file.h"

struct wt_trace_file {
    struct wt_out_file trace, ctx; /* a pipe has no .ctx */
    const struct wt_dictionary *dictionary;
    GHashTable *defined; /* the ids that the .ctx has */
    enum wt_trace_kind kind;
    struct wt_ctx_counts counts;
    uint64_t unflushed;    /* of counts.written */
    uint64_t losses_noted; /* in the .ctx so far */
    bool is_quiet;         /* its counts are not told */
    bool failed;           /* from then on every record counts as lost */
};

/* Says why, if the trace or its .ctx could not be made. Changes nothing. */
int wt_trace_file_check(const char *path);

/* NULL, and says why, on failure. An earlier trace and its .ctx become PATH.old and
 * PATH.old.ctx. */
struct wt_trace_file *wt_trace_file_create(const char *path, const struct wt_ctx_capture *facts,
                                           const struct wt_dictionary *dictionary);

void wt_trace_file_put(struct wt_trace_file *file, const struct wt_entry *entry);

/* Adds a record to the .ctx, after the definitions that it needs. */
void wt_trace_file_add(struct wt_trace_file *file, enum wt_ctx_kind kind, const void *record);

/* Says why at the first failure, and sets file->failed. */
void wt_trace_file_flush(struct wt_trace_file *file, uint64_t now_ns);

/* Writes the last counts, tells the user of them, and frees the file. -1 if a write failed. */
int wt_trace_file_close(struct wt_trace_file *file, enum wt_end end, uint64_t now_ns);

#endif
