#include "analysis/why/profile.h"

#include <math.h>

void wt_total_add(struct wt_total *sum, const struct wt_total *more)
{
    sum->count += more->count;
    sum->ms += more->ms;
    wt_account_add(&sum->account, &more->account);
    sum->major_faults += more->major_faults;
    sum->minor_faults += more->minor_faults;
    sum->disk_bytes += more->disk_bytes;
}

struct wt_account wt_excess(const struct wt_total *total, const struct wt_total *usual)
{
    struct wt_account excess;
    double scale = usual->count > 0 ? total->count / usual->count : 0;
    for (int cause = 0; cause < WT_MAX_CAUSES; cause++)
        excess.ms[cause] = fmax(total->account.ms[cause] - scale * usual->account.ms[cause], 0);
    return excess;
}

static void add_part(struct wt_profile *profile, struct wt_part_time more)
{
    struct wt_part_time *part =
        WT_GET(&profile->parts, struct wt_part_time, (uint64_t)more.culprit << 32 | more.stack);
    more.ms += part->ms;
    *part = more;
}

void wt_profile_add_span(struct wt_profile *profile, const struct wt_ctx_span *span,
                         const struct wt_account *account)
{
    const struct wt_usage *usage = &span->usage;
    wt_total_add(&profile->total,
                 &(struct wt_total){1, wt_to_ms(wt_span_ns(span)), *account,
                                    (double)usage->major_faults, (double)usage->minor_faults,
                                    (double)usage->disk_bytes});
    for (const struct wt_path_part *part = span->parts; part < span->parts + span->n_parts; part++)
        add_part(profile, (struct wt_part_time){part->culprit, part->stack, part->us / 1e3});
}

static void add_zone(struct wt_profile *profile, struct wt_zone_time more)
{
    struct wt_zone_time *zone =
        WT_GET(&profile->zones, struct wt_zone_time, wt_text_key(more.name, 0));
    *zone = (struct wt_zone_time){zone->ms + more.ms, more.name};
}

void wt_profile_add_zones(struct wt_profile *profile, const struct wt_ctx_zones *zones,
                          const struct wt_definitions *definitions)
{
    for (const struct wt_zone *zone = zones->zones, *end = zone + zones->count; zone < end;
         zone++) {
        uint64_t until_us = (uint64_t)zone->start_us + zone->us, covered_us = zone->start_us,
                 own_us = zone->us;
        for (const struct wt_zone *inner = zone + 1;
             inner < end && (uint64_t)inner->start_us + inner->us <= until_us; inner++)
            if (inner->start_us >= covered_us) {
                own_us -= inner->us;
                covered_us = (uint64_t)inner->start_us + inner->us;
            }
        add_zone(profile,
                 (struct wt_zone_time){(double)own_us / 1e3, wt_name_of(definitions, zone->name)});
    }
}

GArray *wt_zones_beyond(const struct wt_profile *profile, const struct wt_profile *usual)
{
    GArray *zones = NULL;
    WT_EACH_VALUE (const struct wt_zone_time, zone, &profile->zones) {
        const struct wt_zone_time *before = wt_map_find(&usual->zones, wt_text_key(zone->name, 0));
        WT_ADD(&zones, struct wt_zone_time) = (struct wt_zone_time){
            zone->ms -
                (before ? before->ms * profile->total.count / MAX(usual->total.count, 1) : 0),
            zone->name};
    }
    wt_keep_largest(zones, WTRACE_MAX_ZONES);
    return zones;
}

void wt_profile_add(struct wt_profile *sum, const struct wt_profile *more)
{
    WT_EACH_VALUE (const struct wt_zone_time, zone, &more->zones)
        add_zone(sum, *zone);
    wt_total_add(&sum->total, &more->total);
    WT_EACH_VALUE (const struct wt_part_time, part, &more->parts)
        add_part(sum, *part);
}

void wt_profile_free(struct wt_profile *profile)
{
    wt_map_free(&profile->parts);
    wt_map_free(&profile->zones);
}
