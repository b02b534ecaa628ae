/* What a .ctx says of the process and its surroundings, summed over the capture. */
#ifndef WT_READER_INPUT_SCENE_H
#define WT_READER_INPUT_SCENE_H

#include "reader/input/context.h"

struct wt_fault_file {
    char *path;
    double major, minor, ms, disk_bytes;
};

/* Text is kept as the target gave it. */
struct wt_scene {
    struct wt_map threads;       /* struct wt_ctx_thread, by tid */
    struct wt_map rivals;        /* struct wt_ctx_rival */
    struct wt_map fault_files;   /* struct wt_fault_file */
    struct wt_map stacks;        /* strings, by id */
    struct wt_map hangs;         /* struct wt_ctx_hang: the last report of each */
    struct wt_map notes;         /* strings, each once */
    struct wt_ctx_limits limits; /* the tightest quota and the fewest CPUs that there were */
    char *affinity;
    uint64_t last_end_ns; /* of any span */
};

void wt_scene_load(struct wt_scene *scene, const struct wt_context *context);
void wt_scene_free(struct wt_scene *scene);

/* "" if there is none. */
const char *wt_scene_stack(const struct wt_scene *scene, uint32_t id);
const char *wt_scene_thread_name(const struct wt_scene *scene, uint32_t tid); /* WT_COMM bytes */

#endif
