#include "loader/drain/zones.h"

#include <string.h>

#include "format/units.h"

void wt_take_zones(struct wt_drain *drain, const struct wt_array_message *message)
{
    const struct wtrace_zone *zones = (const void *)(message + 1);
    if (message->head.loop >= WT_MAX_LOOPS || !message->count)
        return;
    struct wt_ctx_zones record = {.frame = message->number, .start_ns = zones->start_ns};
    for (const struct wtrace_zone *zone = zones; zone < zones + message->count; zone++) {
        struct wt_ctx_object name = {.kind = WT_OBJECT_ZONE};
        memcpy(name.name, zone->name, sizeof zone->name);
        uint64_t start_us = (zone->start_ns - record.start_ns) / WT_US,
                 end_us = (zone->end_ns - record.start_ns) / WT_US;
        if (start_us <= end_us && end_us <= UINT32_MAX)
            record.zones[record.count++] =
                (struct wt_zone){wt_intern(drain->dictionary, WT_CTX_OBJECT, &name),
                                 (uint32_t)start_us, (uint32_t)(end_us - start_us)};
    }
    struct wt_entry entry = wt_process_entry(WT_CTX_ZONES, WT_ANY_PROCESS, record.start_ns, &record,
                                             offsetof(struct wt_ctx_zones, zones) +
                                                 record.count * sizeof *record.zones);
    entry.loop = message->head.loop;
    wt_sinks_put(drain->sinks, &entry);
}
