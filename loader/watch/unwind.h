/* From a copy of a thread's stack to named frames, through the binaries' unwind tables. */
#ifndef WT_LOADER_UNWIND_H
#define WT_LOADER_UNWIND_H

#include "bpf/shared.h"
#include "loader/watch/stack_table.h"
#include "loader/watch/symbols.h"

#define WT_MAX_FRAMES 24
#define WT_UNWOUND_SLOTS 256

/* A stack that was unwound before. A thread blocks in the same place again and again, and
 * comparing its return addresses is a hundred times cheaper than unwinding. */
struct wt_unwound {
    uint64_t sp;
    uint64_t addresses[WT_MAX_FRAMES];
    uint16_t found_at[WT_MAX_FRAMES]; /* each return address's offset in the copy */
    uint32_t depth, id;
};

struct wt_unwinder {
    struct wt_symbols symbols;
    struct wt_stack_table table;
    const struct wt_raw_stack *raw; /* the one being unwound */
    struct wt_unwound known[WT_UNWOUND_SLOTS];
};

/* Call when the target has mapped or unmapped code. */
void wt_unwinder_update(struct wt_unwinder *unwinder, pid_t thread);
void wt_unwinder_free(struct wt_unwinder *unwinder);

/* The stack's number in unwinder->table, or 0 if there is no stack. */
uint32_t wt_unwind(struct wt_unwinder *unwinder, const struct wt_raw_stack *raw);

/* Whether the thread was in a GPU driver, or in a system call made by one. */
bool wt_is_in_gpu_driver(struct wt_unwinder *unwinder, const struct wt_raw_stack *raw);

#endif
