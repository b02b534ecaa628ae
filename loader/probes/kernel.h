/* The programs that watch the scheduler, page faults and the CPU for the target's threads. */
#ifndef WT_LOADER_KERNEL_H
#define WT_LOADER_KERNEL_H

#include "loader/probes/programs.h"

#define WT_MAX_KERNEL_NOTES 6

struct wt_kernel {
    struct kernel_bpf *bpf;               /* NULL if nothing is watched */
    uint32_t causes;                      /* for wt_ctx_capture.watched */
    char notes[WT_MAX_KERNEL_NOTES][200]; /* what is not watched, and why */
    size_t n_notes;
    struct wt_links minor_links;
    uint64_t minor_faults,
        minor_until_ns; /* the targets' total at the last tick; 0 while not attached */
};

/* Never fails: what this kernel cannot do is left out, with a note. */
void wt_kernel_attach(struct wt_kernel *kernel, const struct wt_programs *programs,
                      struct wt_links *links);

/* Even a sampled hook costs every minor fault of the machine, so it is there only while the targets
 * have many. */
void wt_kernel_tick(struct wt_kernel *kernel, const struct wt_programs *programs, uint64_t now_ns);

/* Call after the links are detached. */
void wt_kernel_unload(struct wt_kernel *kernel);

/* The map of page faults by file. */
int wt_kernel_files_fd(const struct wt_kernel *kernel);

#endif
