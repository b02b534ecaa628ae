/* A tier's memory, cut into equal slots that each fit any of the model's experts. */
#ifndef ENGINE_SLOTS_H
#define ENGINE_SLOTS_H

#include "engine/model/model.h"
#include "engine/tiers/policy.h"

struct slots {
    const struct model *model;
    bool unpacked; /* experts are held as floats */
    size_t part_at[PARTS], slot_bytes;
    size_t count;
    uint8_t *memory; /* NULL on a GPU */
    size_t *slot_of; /* for each expert: a slot, ABSENT or LOADING */
};

/* Lays out as many slots as fit in `budget` bytes, up to `most`. It does not allocate `memory`. */
bool slots_plan(struct slots *slots, const struct model *model, bool unpacked, size_t budget,
                size_t most, struct arena *arena, struct failure *failure);

/* Expert `id` as it is, or would be, in a slot. Its offsets are into the tier's memory. */
struct expert slots_view(const struct slots *slots, size_t slot, size_t id);

#endif
