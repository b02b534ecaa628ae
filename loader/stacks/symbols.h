/* One process's code, as libdw knows it. Its binaries are held open, so this works after it has
 * gone; and a library that it has closed keeps its names until another takes its place. */
#ifndef WT_LOADER_STACKS_SYMBOLS_H
#define WT_LOADER_STACKS_SYMBOLS_H

#include "loader/dictionary.h"
#include "loader/stacks/module.h"

#define WT_ADDRESS_SLOTS 8192

/* What is known of one address. */
struct wt_address {
    uint64_t address;
    uint32_t frames[WT_MAX_INLINED]; /* ids, up to the first 0 */
    int8_t spins;                    /* 1, or -1, or 0 if nobody has asked */
};

struct wt_symbols {
    pid_t pid;
    Dwfl *dwfl;
    GPtrArray *modules;
    bool has_driver;              /* or its compiler */
    struct wt_address *addresses; /* a cache */
};

/* Adds what the process has mapped since the last call. Returns whether `dwfl` is a new one. */
bool wt_symbols_update(struct wt_symbols *symbols);
void wt_symbols_free(struct wt_symbols *symbols);

/* NULL for an address in no binary. */
struct wt_module *wt_module_at(const struct wt_symbols *symbols, uint64_t address);

/* The ids of the frames at an address. They last until the next call. */
const uint32_t *wt_frames_at(struct wt_symbols *symbols, struct wt_dictionary *dictionary,
                             uint64_t address);

bool wt_spins_at(struct wt_symbols *symbols, uint64_t address);

#endif
