/* What to say of each cause: what it is, the evidence for it, and what to try. */
#ifndef WT_READER_WHY_BLAME_H
#define WT_READER_WHY_BLAME_H

#include "reader/account.h"
#include "reader/output/json.h"

struct wt_blame {
    enum wt_cause cause;
    json_object *why;  /* with its evidence */
    json_object *slow; /* the longest item of why.slow with this cause, or NULL */
    int is_steady;     /* the blame is for the whole run rather than for `slow` */
};

/* Such as "throttled by its CPU quota". */
const char *wt_cause_phrase(enum wt_cause cause);

/* Whether shaders have a part in it, even one that the cause's name does not show. */
int wt_blames_shaders(const struct wt_blame *blame);

/* Writes " (evidence). Advice." */
void wt_say_grounds(FILE *out, const struct wt_blame *blame);

#endif
