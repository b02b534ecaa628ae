#include "engine/tiers/policy.h"

#define FADE 64 /* a window takes this fraction of the heat */

static uint32_t worth(const struct standing *standing, size_t id)
{
    return standing->slot_above && standing->slot_above[id] != ABSENT ? 0 : standing->heat[id];
}

/* Either side is ABSENT if no expert qualifies. */
static struct swap extremes(const struct standing *standing)
{
    struct swap swap = {ABSENT, ABSENT};
    for (size_t id = 0; id < standing->experts; id++) {
        const size_t slot = standing->slot_of[id];
        const uint32_t own = worth(standing, id);
        if (slot == ABSENT && (swap.in == ABSENT || own > worth(standing, swap.in)))
            swap.in = id;
        if (is_held(slot) && (swap.out == ABSENT || own < worth(standing, swap.out)))
            swap.out = id;
    }
    return swap;
}

/* The margin keeps two experts of like heat from trading places for ever. */
static uint64_t bar_of(const struct standing *standing, size_t coldest)
{
    return coldest == ABSENT ? UINT64_MAX
                             : (uint64_t)worth(standing, coldest) * 5 / 4 + HEAT_OF_USE;
}

void policy_cool(uint32_t *heat, size_t experts)
{
    for (size_t id = 0; id < experts; id++)
        heat[id] -= heat[id] / FADE + (heat[id] % FADE != 0);
}

uint64_t policy_bar(const struct standing *standing)
{
    return bar_of(standing, extremes(standing).out);
}

bool policy_pick(const struct standing *standing, struct swap *swap)
{
    *swap = extremes(standing);
    return swap->in != ABSENT && worth(standing, swap->in) > bar_of(standing, swap->out);
}

size_t policy_first_fill(size_t rank, size_t layers, size_t experts_in_layer)
{
    return rank % layers * experts_in_layer + rank / layers % experts_in_layer;
}
