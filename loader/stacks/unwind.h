/* From a copy of a thread's stack to its return addresses, through the binaries' unwind tables. */
#ifndef WT_LOADER_STACKS_UNWIND_H
#define WT_LOADER_STACKS_UNWIND_H

#include "bpf/messages.h"
#include "loader/stacks/symbols.h"

#define WT_UNWOUND_SLOTS 512

/* A stack that was unwound before. A thread is in the same place again and again, and comparing
 * its return addresses is a hundred times cheaper than unwinding. */
struct wt_unwound {
    uint64_t sp;
    uint64_t addresses[WT_MAX_STACK_DEPTH];
    uint16_t found_at[WT_MAX_STACK_DEPTH]; /* each return address's offset in the copy */
    uint32_t depth;
    uint32_t id; /* the caller's; 0 after unwinding afresh */
};

/* For one process. It starts zeroed but for symbols.pid. */
struct wt_unwinder {
    struct wt_symbols symbols;
    const struct wt_raw_stack *raw; /* the one being unwound */
    uint64_t first_pc;              /* where libdw begins in it */
    struct wt_unwound *known;
};

/* Call when the process may have mapped or unmapped code. */
void wt_unwinder_update(struct wt_unwinder *unwinder);
void wt_unwinder_free(struct wt_unwinder *unwinder);

/* The copy's bytes follow `raw`. The result lasts until the next call. NULL if the process was gone
 * before its binaries could be opened. */
struct wt_unwound *wt_unwind(struct wt_unwinder *unwinder, const struct wt_raw_stack *raw);

#endif
