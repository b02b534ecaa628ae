#include "engine/tiers/slots.h"

static struct matrix as_held(const struct slots *slots, struct matrix matrix)
{
    if (slots->unpacked) {
        matrix.type = WEIGHT_F32;
        matrix.row_bytes = matrix.columns * sizeof(float);
    }
    return matrix;
}

/* Layers may differ in their weight types. */
static size_t largest(const struct slots *slots, size_t part)
{
    size_t bytes = 1;
    for (size_t i = 0; i < slots->model->shape.layers; i++) {
        const struct matrix held = as_held(slots, slots->model->layers[i].first_expert.part[part]);
        if (matrix_bytes(&held) > bytes)
            bytes = matrix_bytes(&held);
    }
    return (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
}

bool slots_plan(struct slots *slots, const struct model *model, bool unpacked, size_t budget,
                size_t most, struct arena *arena, struct failure *failure)
{
    *slots = (struct slots){.model = model, .unpacked = unpacked};
    for (size_t part = 0; part < PARTS; part++) {
        slots->part_at[part] = slots->slot_bytes;
        slots->slot_bytes += largest(slots, part);
    }
    slots->count = budget / slots->slot_bytes < most ? budget / slots->slot_bytes : most;
    slots->slot_of = arena_alloc(arena, model_experts(model), sizeof *slots->slot_of);
    if (!arena_check(arena, "the table of experts", failure))
        return false;
    for (size_t id = 0; id < model_experts(model); id++)
        slots->slot_of[id] = ABSENT;
    return true;
}

struct expert slots_view(const struct slots *slots, size_t slot, size_t id)
{
    struct expert expert = model_expert(slots->model, id);
    for (size_t part = 0; part < PARTS; part++) {
        struct matrix *matrix = &expert.part[part];
        *matrix = as_held(slots, *matrix);
        matrix->offset = slot * slots->slot_bytes + slots->part_at[part];
        matrix->data = slots->memory ? slots->memory + matrix->offset : NULL;
    }
    return expert;
}
