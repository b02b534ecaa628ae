/* Some spans, summed: by cause, and by culprit and stack. Zeroed is empty. */
#ifndef WT_ANALYSIS_WHY_PROFILE_H
#define WT_ANALYSIS_WHY_PROFILE_H

#include "analysis/account.h"
#include "analysis/base/array.h"
#include "analysis/base/map.h"
#include "analysis/definitions.h"

struct wt_total {
    double count, ms;
    struct wt_account account;
    double major_faults, minor_faults, disk_bytes;
};

/* The sum of the path parts with one culprit and one stack, or none. */
struct wt_part_time {
    uint32_t culprit, stack;
    double ms;
};

/* The time in a zone, without that of the zones inside it. */
struct wt_zone_time {
    double ms;
    const char *name;
};

struct wt_profile {
    struct wt_total total;
    struct wt_map zones; /* struct wt_zone_time */
    struct wt_map parts; /* struct wt_part_time */
};

void wt_total_add(struct wt_total *sum, const struct wt_total *more);

/* What the spans of `total` spent beyond as many of `usual`. */
struct wt_account wt_excess(const struct wt_total *total, const struct wt_total *usual);

void wt_profile_add_span(struct wt_profile *profile, const struct wt_ctx_span *span,
                         const struct wt_account *account);
void wt_profile_add_zones(struct wt_profile *profile, const struct wt_ctx_zones *zones,
                          const struct wt_definitions *definitions);
void wt_profile_add(struct wt_profile *sum, const struct wt_profile *more);
void wt_profile_free(struct wt_profile *profile);

/* An array of struct wt_zone_time, largest first: what each zone of `profile` took beyond as many
 * spans of `usual`, which may be empty. */
GArray *wt_zones_beyond(const struct wt_profile *profile, const struct wt_profile *usual);

#endif
