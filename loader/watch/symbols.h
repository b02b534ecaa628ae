/* The target's code, as libdw knows it: which function and library an address belongs to. The
 * binaries are held open, so this works after the target has gone. */
#ifndef WT_LOADER_SYMBOLS_H
#define WT_LOADER_SYMBOLS_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#define WT_NAME_SLOTS 4096

enum wt_code_kind {
    WT_CODE_OTHER,
    WT_CODE_SYSTEM,    /* libc and the vdso, which work for their caller */
    WT_CODE_GPU_DRIVER /* CUDA's and ROCm's, which spin while they wait for the device */
};

struct wt_symbols {
    Dwfl *dwfl;
    uint64_t layout; /* a hash of what is mapped where */
    bool has_gpu_driver;
    struct wt_name_slot {
        uint64_t address;
        char *name;
    } names[WT_NAME_SLOTS];
};

/* Returns whether the binaries have changed, and with them `dwfl`. */
bool wt_symbols_update(struct wt_symbols *symbols, pid_t thread);
void wt_symbols_free(struct wt_symbols *symbols);

/* "function (library)", on one line. It lasts until the next call. */
const char *wt_symbols_name(struct wt_symbols *symbols, uint64_t address);

enum wt_code_kind wt_symbols_kind(const struct wt_symbols *symbols, uint64_t address);

#endif
