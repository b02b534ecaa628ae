/* The slow windows or frames of `why --json`. */
#ifndef WT_READER_WHY_SLOW_H
#define WT_READER_WHY_SLOW_H

#include "reader/input/scene.h"
#include "reader/why/division.h"

/* Puts `slow`, in the order of division->slow, and `waits`. */
void wt_put_slow(json_object *why, const struct wt_study *study, const struct wt_division *division,
                 const struct wt_scene *scene);

#endif
