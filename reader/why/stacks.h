/* Ties the off-CPU stretches and the samples of .ctx to the spans that they fell in. */
#ifndef WT_READER_WHY_STACKS_H
#define WT_READER_WHY_STACKS_H

#include "reader/input/scene.h"
#include "reader/why/division.h"

/* Puts `off_cpu` and `samples` into each item of why.slow, which follows division->slow, and
 * `waits` into `why`: where the loop thread blocked, over all its windows or frames. */
void wt_put_stacks(json_object *why, const struct wt_context *context,
                   const struct wt_division *division, const struct wt_scene *scene);

#endif
