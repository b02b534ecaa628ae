/* Which experts a tier should hold. Pure decisions: nothing here moves data.
 *
 * An expert's heat rises by HEAT_OF_USE with each pass that needs it, and fades with each window.
 */
#ifndef ENGINE_POLICY_H
#define ENGINE_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEAT_OF_USE 256

/* What a tier has for an expert, in place of a slot number. */
#define ABSENT SIZE_MAX
#define LOADING (SIZE_MAX - 1)

struct standing {
    size_t experts;
    const uint32_t *heat;
    const size_t *slot_of;
    const size_t *slot_above; /* of a faster tier, whose experts are worth nothing here; or NULL */
};

struct swap {
    size_t in, out;
};

static inline bool is_held(size_t slot)
{
    return slot < LOADING;
}

void policy_cool(uint32_t *heat, size_t experts);

/* The heat that an expert must exceed to replace the tier's coldest. */
uint64_t policy_bar(const struct standing *standing);

/* The hottest absent expert for the coldest held one, if it is over the bar. */
bool policy_pick(const struct standing *standing, struct swap *swap);

/* With no use known yet, tiers fill evenly: expert 0 of every layer, then expert 1, and so on. */
size_t policy_first_fill(size_t rank, size_t layers, size_t experts_in_layer);

#endif
