/* The sources that are attached to the target, kept in step with its binaries. */
#ifndef WT_LOADER_ATTACHED_H
#define WT_LOADER_ATTACHED_H

#include "loader/probes/survey.h"

struct wt_attached {
    const struct wt_programs *programs;
    struct wt_survey *survey;
    struct wt_links *links;
    struct wt_attachment all[WT_MAX_FINDS]; /* by origin, which is the find's index */
    size_t handled;
    unsigned kinds; /* of trace, that wtrace probes give */
};

/* Attaches to the finds that are new. -1, and says why, if one of them fails. */
int wt_attached_update(struct wt_attached *attached, const struct wt_target *target);

void wt_attached_tick(struct wt_attached *attached, bool ending);

/* Call after the links are detached. */
void wt_attached_unload(struct wt_attached *attached);

#endif
