/* The stacks, threads and culprits that a capture's records name by number. All text here has been
 * made printable, and lasts as long as the table. */
#ifndef WT_ANALYSIS_DEFINITIONS_H
#define WT_ANALYSIS_DEFINITIONS_H

#include "analysis/base/map.h"
#include "format/ctx.h"

/* One frame of a stack. */
struct wt_location {
    const char *function, *module, *file; /* the last two may be empty */
    uint32_t line;
    uint64_t key;    /* the same for each place in one function, in any capture */
    bool is_named;   /* it has a symbol */
    bool is_runtime; /* libc and its like, which work for their caller */
};

/* A view of frames, innermost first. Zeroed is no stack. */
struct wt_stack {
    const struct wt_location *const *frames;
    uint32_t depth;
};

struct wt_task {
    const char *process, *thread;
    uint32_t pid, tid, policy, allowed_cpus;
    int nice;
    bool is_own; /* it is of the process whose path it is on */
};

struct wt_object {
    enum wt_object_kind kind;
    const char *call, *name;
};

struct wt_waiter {
    const struct wt_task *task;
    const struct wt_object *object;
    uint32_t state;
};

/* See struct wt_ctx_culprit. Only `by` can be NULL. */
struct wt_culprit {
    uint32_t cause, counts_as;
    enum wt_ending ending;
    const struct wt_task *task, *by;
    const struct wt_object *object;
    uint32_t n_hops;
    struct wt_waiter hops[WT_MAX_HOPS];
};

/* Zeroed is empty. */
struct wt_definitions {
    struct wt_map locations, stacks, tasks, objects, culprits;
    GStringChunk *texts;
};

/* Takes a record of any kind, and keeps it if it is a definition. */
void wt_define(struct wt_definitions *definitions, const struct wt_ctx_record *record);
void wt_definitions_free(struct wt_definitions *definitions);

/* A printable copy that lasts as long as the table. */
const char *wt_keep_text(struct wt_definitions *definitions, const char *text);

/* For an id that was never defined these give no stack and NULL. */
struct wt_stack wt_find_stack(const struct wt_definitions *definitions, uint32_t id);
const struct wt_culprit *wt_find_culprit(const struct wt_definitions *definitions, uint32_t id);

/* The stack from its frame `first` outwards. */
static inline struct wt_stack wt_stack_from(struct wt_stack stack, uint32_t first)
{
    return (struct wt_stack){stack.frames + first, stack.depth - first};
}

/* The innermost frame that has a name and is not the runtime's; else the innermost; else NULL. */
const struct wt_location *wt_stack_place(struct wt_stack stack);

/* An object's name; empty for an id that was never defined. */
const char *wt_name_of(const struct wt_definitions *definitions, uint32_t id);

#endif
