/* The files of one capture, or of one excerpt: FILE for the first loop or renderer, FILE with a
 * number for each other. */
#ifndef WT_LOADER_FILE_SET_H
#define WT_LOADER_FILE_SET_H

#include "loader/output/trace_file.h"

#define WT_MAX_STANDING 16

/* What every new file starts with. The capture owns it and keeps it current. */
struct wt_file_facts {
    struct wt_ctx_capture first[3]; /* by enum wt_trace_kind: a file for each is made at once */
    struct wt_ctx_capture of_stream[WT_MAX_STREAMS]; /* with a trace_kind once it is known */
    const struct wt_stack_table *stacks;
    struct wt_entry standing[WT_MAX_STANDING]; /* notes and limits, which hold until replaced */
    size_t n_standing;
};

struct wt_file_set {
    char *path;
    const struct wt_file_facts *facts;
    uint64_t start_ns;
    struct wt_trace_file *files[WT_MAX_STREAMS + 2], *of_stream[WT_MAX_STREAMS];
    bool claimed[WT_MAX_STREAMS + 2];
    size_t count;
    uint64_t homeless; /* records of streams whose file could not be made */
    bool failed;
};

/* Keeps a copy of a note, or of the latest limits. */
void wt_file_facts_keep(struct wt_file_facts *facts, const struct wt_entry *entry);
void wt_file_facts_free(struct wt_file_facts *facts);

/* Says why on failure; close it even then. */
int wt_file_set_open(struct wt_file_set *set, const char *path, const struct wt_file_facts *facts,
                     uint64_t start_ns);
void wt_file_set_put(struct wt_file_set *set, const struct wt_entry *entry);

/* These two return -1 once anything has failed. */
int wt_file_set_flush(struct wt_file_set *set, uint64_t now_ns);
int wt_file_set_close(struct wt_file_set *set, enum wt_end end, uint64_t now_ns);

/* The sums over its files. */
struct wt_ctx_counts wt_file_set_counts(const struct wt_file_set *set);

#endif
