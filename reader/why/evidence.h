/* The evidence about a whole capture, for `why --json`. */
#ifndef WT_READER_WHY_EVIDENCE_H
#define WT_READER_WHY_EVIDENCE_H

#include "reader/input/scene.h"
#include "reader/why/division.h"

/* Puts limits, busy_threads, threads, rivals, kept_waiting_ms, fault_files, io, hangs, unwatched
 * and caveats. */
void wt_put_evidence(json_object *why, const struct wt_study *study,
                     const struct wt_division *division, const struct wt_scene *scene);

#endif
