/* Copies of the stacks of any process. Most are never needed, so each waits as raw bytes until a
 * critical path asks for its frames. */
#ifndef WT_LOADER_STACKS_STACKS_H
#define WT_LOADER_STACKS_STACKS_H

#include "loader/process/family.h"
#include "loader/stacks/module.h"
#include "loader/stacks/unwind.h"

struct wt_stacks {
    struct wt_dictionary *dictionary;
    struct wt_family *family; /* these two are set before the first copy */
    uint64_t offset_ns;       /* from the family's clock to that of the stamps */
    GHashTable *processes;    /* by pid */
    size_t bytes;             /* in the copies that wait */
    uint64_t busy_until_ns;   /* a leaky bucket for the time that unwinding takes */
};

/* Counts its references. */
struct wt_stack_copy {
    struct wt_stacks *stacks;
    uint32_t pid, id;
    uint64_t time_ns, ip, sp; /* `sp` is from wt_place_sp() */
    struct wt_raw_stack *raw; /* NULL once it has been unwound */
};

void wt_stacks_init(struct wt_stacks *stacks, struct wt_dictionary *dictionary);
void wt_stacks_free(struct wt_stacks *stacks);

/* Opens a process's new binaries now, since it may be gone when they are needed. */
void wt_stacks_take_news(struct wt_stacks *stacks, const struct wt_news *news);

/* For a process that is no target, or has ended: its waiting copies must not get stale names. */
void wt_stacks_note_mapped(struct wt_stacks *stacks, const struct wt_news *news);
void wt_stacks_forget(struct wt_stacks *stacks, uint32_t pid);

/* Closes the binaries of processes that have not been needed for a while. */
void wt_stacks_trim(struct wt_stacks *stacks);

/* NULL for a process outside our pid namespace. */
struct wt_stack_copy *wt_stack_copy(struct wt_stacks *stacks,
                                    const struct wt_stack_message *message);
void wt_stack_release(void *copy);

/* The stack's id in the dictionary; 0 for NULL, or if the tracer has no time for it. */
uint32_t wt_stack_id(struct wt_stack_copy *copy);

/* Whether the thread was in a spin loop; and in what kind of code, looking past libc. */
bool wt_stack_spins(const struct wt_stack_copy *copy);
enum wt_code_kind wt_stack_code_kind(const struct wt_stack_copy *copy);

#endif
