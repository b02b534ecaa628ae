/* One binary of a process: its functions, its source lines and its code. The file is not trusted.
 */
#ifndef WT_LOADER_STACKS_MODULE_H
#define WT_LOADER_STACKS_MODULE_H

#include <elfutils/libdwfl.h>

#include "analysis/base/array.h"
#include "format/ctx.h"
#include "loader/stacks/pe.h"
#include "loader/stacks/view.h"

enum wt_code_kind {
    WT_CODE_OTHER,
    WT_CODE_SYSTEM,    /* libc and the vdso, which work for their caller */
    WT_CODE_OPENMP,    /* its runtime, where a thread on a CPU waits for the rest of its team */
    WT_CODE_COMPILER,  /* those that drivers compile shaders with */
    WT_CODE_GPU_DRIVER /* CUDA's and ROCm's, which spin while they wait for the device */
};

struct wt_module {
    uint64_t start, end;
    uint64_t ino, base; /* of its mapping */
    Dwfl_Module *dwfl;  /* NULL for a Windows binary, which has these two */
    GMappedFile *file;
    struct wt_pe pe;
    GStringChunk *names;
    size_t name_bytes;
    char *path; /* as the process sees it */
    enum wt_code_kind kind;
    struct wt_file_view *view; /* as the process had it when the module was found */
    char *debug_path;          /* of its separate debug file, if one was found */
    Dwarf *shared_dwarf;       /* what dwz moved out of it */
    bool is_indexed;
    GArray *functions, *units; /* by address */
};

/* Holds the ELF modules of one process. End it before they are freed. */
Dwfl *wt_modules_begin(void);

/* Takes `fd`. NULL if the file is no program or library, or is past the limits of elf_limits.h. */
struct wt_module *wt_module_new(Dwfl *all, int fd, const char *path, uint64_t ino, uint64_t base,
                                struct wt_file_view *view);
/* NULL if the file is no Windows binary. */
struct wt_module *wt_module_new_pe(int fd, const char *path, uint64_t ino, uint64_t base);
void wt_module_free(void *freed);

#define WT_MAX_INLINED 4

/* Fills in the frames at an address, from the innermost inlined function. Returns how many. */
size_t wt_module_frames(struct wt_module *module, uint64_t address,
                        struct wt_ctx_frame frames[static WT_MAX_INLINED]);

/* Whether the instruction at an address is in a loop that only waits for another thread. */
bool wt_module_spins_at(const struct wt_module *module, uint64_t address);

#endif
