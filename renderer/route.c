#include "renderer/route.h"

static bool complete(struct route_parts parts)
{
    return parts.binding == READY && parts.pipeline == READY;
}

struct route_choice route_choose(struct route_facts facts)
{
    bool may_fall_back =
        facts.hybrid != HYBRID_OFF && facts.supported && facts.resources != RESOURCES_UNAVAILABLE;
    if (may_fall_back && facts.hybrid == HYBRID_ONLY)
        return (struct route_choice){WTRACE_UBERSHADER, .build = !complete(facts.fallback)};
    if (complete(facts.specialised))
        return (struct route_choice){.route = WTRACE_SPECIALISED};
    if (may_fall_back && complete(facts.fallback))
        return (struct route_choice){WTRACE_UBERSHADER, .promote = true};
    if (facts.specialised.binding == READY)
        return (struct route_choice){WTRACE_SPECIALISED, .build = true};
    if (may_fall_back && facts.fallback.binding == READY)
        return (struct route_choice){WTRACE_UBERSHADER, .build = true, .promote = true};
    return (struct route_choice){WTRACE_SPECIALISED, .build = true, .queue_family = may_fall_back};
}

bool route_is_steady(enum wtrace_route route, uint64_t us_since_choice)
{
    return route == WTRACE_SPECIALISED || us_since_choice < ROUTE_PROMOTION_US;
}

enum route_step route_next_step(struct route_parts parts)
{
    if (parts.binding == ABSENT)
        return STEP_SHADER;
    return parts.binding == READY && parts.pipeline == ABSENT ? STEP_PIPELINE : STEP_NONE;
}

int route_find_room(const struct slot *slots, int count, uint64_t busy_from)
{
    int oldest = -1;
    for (int i = 0; i < count; i++) {
        if (!slots[i].key)
            return i;
        bool safe = !slots[i].pins && slots[i].used < busy_from;
        if (safe && (oldest < 0 || slots[i].used < slots[oldest].used))
            oldest = i;
    }
    return oldest;
}

int route_find_key(const struct slot *slots, int count, uint64_t key)
{
    for (int i = 0; i < count; i++)
        if (slots[i].key == key)
            return i;
    return -1;
}
