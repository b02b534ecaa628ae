/* The maps that all our BPF objects share. */
#ifndef WT_LOADER_PROGRAMS_H
#define WT_LOADER_PROGRAMS_H

#include "bpf/shared.h"
#include "loader/probes/links.h"

struct wt_programs {
    int ring_fd, capture_fd, threads_fd;
    volatile struct wt_capture *capture; /* the map's value itself */
};

/* Says what is missing if this process may not load BPF, or the kernel cannot run ours. */
int wt_programs_check(bool verbose);

int wt_programs_open(struct wt_programs *programs, uint32_t ring_kib);
void wt_programs_close(struct wt_programs *programs);

/* Loads an opened object onto the shared maps. Its uprobes become sleepable, so that they can
 * read a page that is not resident. Returns a negative errno, and says nothing. */
int wt_programs_load(const struct wt_programs *programs, struct bpf_object *object);

bool wt_kernel_is_locked_down(void);

#endif
