#include "engine/tiers/ram.h"

#include "engine/serve/stop.h"

#define SLOTS_PER_STAGE 32

static uint8_t *part_in(const struct ram *ram, size_t slot, size_t part)
{
    return ram->slots.memory + slot * ram->slots.slot_bytes + ram->slots.part_at[part];
}

static void load(struct ram *ram, size_t id, size_t slot)
{
    struct expert expert = ram_read(ram, id);
    for (size_t part = 0; part < PARTS; part++)
        file_fetch(ram->file, &expert.part[part], part_in(ram, slot, part));
    ram->slots.slot_of[id] = slot;
}

/* Stages come out of the budget, and only where something can move. */
static void reserve_stages(struct ram *ram)
{
    const size_t count = ram->slots.count;
    if (count == ram->standing.experts || !count)
        ram->moves = 0;
    const size_t wanted = count < 2 ? 0 : 1 + count / SLOTS_PER_STAGE;
    while (ram->n_stages < wanted && ram->n_stages < ram->moves && ram->n_stages < MAX_STAGES) {
        ram->stages[ram->n_stages].slot = count - 1 - ram->n_stages;
        ram->n_stages++;
    }
}

bool ram_open(struct ram *ram, const struct model *model, struct file *file,
              const struct ram_settings *settings, struct wtrace_loop *trace,
              struct failure *failure)
{
    *ram = (struct ram){.file = file, .trace = trace, .moves = settings->moves};
    struct slots *slots = &ram->slots;
    if (!slots_plan(slots, model, false, file->map ? 0 : settings->budget, model_experts(model),
                    &ram->arena, failure))
        return false;
    slots->memory = arena_alloc(&ram->arena, slots->count, slots->slot_bytes);
    if (!arena_check(&ram->arena, "the experts in RAM; lower --ram-mib", failure))
        return false;
    ram->standing = (struct standing){model_experts(model), settings->heat, slots->slot_of,
                                      settings->above->slot_of};
    reserve_stages(ram);
    const struct shape *shape = &model->shape;
    for (size_t slot = 0; slot < slots->count - ram->n_stages && !stop_requested(); slot++)
        load(ram, policy_first_fill(settings->held_above + slot, shape->layers, shape->experts),
             slot);
    ram->bar = policy_bar(&ram->standing);
    return file_check(file, failure);
}

void ram_close(struct ram *ram)
{
    arena_free(&ram->arena);
}

struct expert ram_read(struct ram *ram, size_t id)
{
    const size_t slot = ram->slots.slot_of[id];
    struct expert expert =
        is_held(slot) ? slots_view(&ram->slots, slot, id) : model_expert(ram->slots.model, id);
    for (size_t part = 0; ram->file->map && part < PARTS; part++)
        expert.part[part].data = ram->file->map + expert.part[part].offset;
    wtrace_count(ram->trace, expert.part[GATE].data ? WTRACE_RAM_READS : WTRACE_FILE_READS, 1);
    return expert;
}

static struct stage *stage_of(struct ram *ram, size_t id)
{
    for (size_t i = 0; i < ram->n_staged; i++)
        if (ram->stages[i].id == id)
            return &ram->stages[i];
    return NULL;
}

void ram_stage(struct ram *ram, size_t id, uint8_t *keep[PARTS])
{
    if (ram->n_staged == ram->n_stages || ram->standing.heat[id] <= ram->bar || stage_of(ram, id))
        return;
    struct stage *stage = &ram->stages[ram->n_staged++];
    stage->id = id;
    for (size_t part = 0; part < PARTS; part++)
        keep[part] = part_in(ram, stage->slot, part);
}

static void move(struct ram *ram, struct swap swap)
{
    size_t *slot_of = ram->slots.slot_of;
    const size_t freed = slot_of[swap.out];
    slot_of[swap.out] = ABSENT;
    struct stage *stage = stage_of(ram, swap.in);
    if (stage) {
        slot_of[swap.in] = stage->slot;
        *stage = (struct stage){.slot = freed, .id = ABSENT};
    } else {
        load(ram, swap.in, freed);
    }
    wtrace_count(ram->trace, WTRACE_RAM_MOVED, 1);
    wtrace_count(ram->trace, WTRACE_RAM_STAGED, stage != NULL);
}

void ram_adapt(struct ram *ram)
{
    struct swap swap;
    for (size_t i = 0; i < ram->moves && policy_pick(&ram->standing, &swap); i++)
        move(ram, swap);
    ram->n_staged = 0;
    ram->bar = policy_bar(&ram->standing);
}
