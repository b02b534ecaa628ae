/* What is attached in the kernel. All of it hangs on file descriptors, so nothing stays attached
 * when the tracer dies. */
#ifndef WT_LOADER_PROBES_LINKS_H
#define WT_LOADER_PROBES_LINKS_H

#include <bpf/libbpf.h>
#include <glib.h>

/* Owns its links. Zeroed is empty. */
struct wt_links {
    GPtrArray *plain, *usdt;
};

/* Takes what a libbpf attach call returned. 0, or its negative errno. */
int wt_links_add(struct wt_links *links, struct bpf_link *link);

int wt_links_attach_usdt(struct wt_links *links, const struct bpf_program *program, pid_t thread,
                         const char *path, const char *probe, uint32_t cookie);

/* Between these two calls no other thread begins a detach, so that attaches are quick. */
void wt_links_hold_detaches(bool hold);

void wt_links_move(struct wt_links *to, struct wt_links *from);

/* Each detach waits for the kernel's readers to move on, so they are done side by side. Any thread
 * may call this. */
void wt_links_detach(struct wt_links *links);

#endif
