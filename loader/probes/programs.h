/* Our place in the kernel: the maps that all BPF objects share, and every link. All of it hangs
 * on file descriptors, so nothing stays attached when the tracer dies. */
#ifndef WT_LOADER_PROGRAMS_H
#define WT_LOADER_PROGRAMS_H

#include <bpf/libbpf.h>

#include "bpf/shared.h"
#include "loader/process/target.h"

/* Owns its links. */
struct wt_links {
    struct bpf_link **all;
    size_t count;
};

struct wt_programs {
    int ring_fd, capture_fd, threads_fd;
    volatile struct wt_capture *capture; /* the map's value itself */
};

/* Says what is missing if this process may not load BPF, or the kernel cannot run ours. */
int wt_programs_check(bool verbose);

int wt_programs_open(struct wt_programs *programs, const struct wt_target *target,
                     uint32_t ring_kib);
void wt_programs_close(struct wt_programs *programs);

/* Loads an opened object onto the shared maps. Its uprobes become sleepable, so that they can
 * read a page that is not resident. Returns a negative errno, and says nothing. */
int wt_programs_load(const struct wt_programs *programs, struct bpf_object *object);

/* Takes what a libbpf attach call returned. 0, or its negative errno. */
int wt_links_add(struct wt_links *links, struct bpf_link *link);

/* Each detach waits for the kernel's readers to move on, so they are done side by side. */
void wt_links_detach(struct wt_links *links);

#endif
