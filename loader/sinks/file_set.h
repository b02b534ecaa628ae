/* The files of one capture, or of one excerpt: FILE for the first loop or renderer, FILE with a
 * number for each other. */
#ifndef WT_LOADER_SINKS_FILE_SET_H
#define WT_LOADER_SINKS_FILE_SET_H

#include "loader/sinks/trace_file.h"

#define WT_MAX_NOTES 16

struct wt_loop_facts {
    struct wt_ctx_capture capture; /* with a trace_kind once it is known */
    uint16_t process;
    bool is_current; /* its process has not ended */
};

/* What every new file starts with. */
struct wt_file_facts {
    struct wt_loop_facts first[3]; /* by enum wt_trace_kind: a file for each is made at once */
    struct wt_loop_facts of_loop[WT_MAX_LOOPS], of_process[WT_MAX_PROCESSES];
    const struct wt_dictionary *dictionary;
    struct wt_ctx_limits limits[WT_MAX_PROCESSES]; /* the latest */
    struct wt_ctx_note notes[WT_MAX_NOTES];
    size_t n_notes;
    struct wt_ctx_gap gaps[WT_MAX_NOTES]; /* the latest */
    size_t n_gaps;
};

struct wt_file_set {
    char *path;
    const struct wt_file_facts *facts;
    uint64_t start_ns;
    struct wt_set_file {
        struct wt_trace_file *file;
        uint16_t process;
        bool is_taken; /* by a loop */
    } files[WT_MAX_LOOPS + 2], *of_loop[WT_MAX_LOOPS];
    size_t count;
    uint64_t without_file; /* records of loops whose file could not be made */
    bool is_of_one_loop, failed;
};

/* Keeps what files to come need of an entry, if anything. */
void wt_file_facts_keep(struct wt_file_facts *facts, const struct wt_entry *entry);

/* With `only`, it is one file for that loop, of which nothing is said. Says why on failure; close
 * it even then. */
int wt_file_set_open(struct wt_file_set *set, const char *path, const struct wt_file_facts *facts,
                     const struct wt_loop_facts *only, uint64_t start_ns);
void wt_file_set_put(struct wt_file_set *set, const struct wt_entry *entry);

/* These two return -1 once anything has failed. */
int wt_file_set_flush(struct wt_file_set *set, uint64_t now_ns);
int wt_file_set_close(struct wt_file_set *set, enum wt_end end, uint64_t now_ns);

/* The sums over its files. */
struct wt_ctx_counts wt_file_set_counts(const struct wt_file_set *set);

#endif
