#include "engine/tiers/top.h"

#include "engine/compute/kernels.h"

bool top_open(struct top *top, const struct model *model, struct file *file, const char *gpu,
              size_t budget, struct failure *failure)
{
    *top = (struct top){.file = file};
    struct slots *slots = &top->slots;
    if (!slots_plan(slots, model, !gpu, budget, model_experts(model), &top->arena, failure))
        return false;
    top->has_spare = gpu && slots->count > 1 && slots->count < model_experts(model);
    top->held = slots->count - top->has_spare;
    if (gpu) {
        const struct gpu_sizes sizes = {slots->count * slots->slot_bytes,
                                        MAX_BATCH * model->shape.used, model->shape.width,
                                        model->shape.ffn};
        return device_open(&top->device, gpu, &sizes, failure);
    }
    slots->memory = arena_alloc(&top->arena, slots->count, slots->slot_bytes);
    return arena_check(&top->arena, "the top tier; lower --vram-mib", failure);
}

void top_close(struct top *top)
{
    device_close(&top->device);
    arena_free(&top->arena);
}

static const char *put(const struct top *top, const struct matrix *rows, size_t offset)
{
    if (top->device.backend)
        return top->device.backend->store(top->device.gpu, offset, rows->data, matrix_bytes(rows));
    kernels_for_this_cpu()->unpack(rows, (float *)(top->slots.memory + offset));
    return NULL;
}

bool top_fill(const struct top *top, size_t slot, size_t id, const struct expert *source,
              struct failure *failure)
{
    _Alignas(ARENA_ALIGNMENT) uint8_t chunk[CHUNK_BYTES];
    const struct expert target = slots_view(&top->slots, slot, id);
    for (size_t part = 0; part < PARTS; part++) {
        const struct matrix *from = &source->part[part], *to = &target.part[part];
        const size_t step = from->data ? from->rows : CHUNK_BYTES / from->row_bytes;
        for (size_t row = 0; row < from->rows; row += step) {
            struct matrix rows = matrix_slice(from, row, step);
            file_fetch(top->file, &rows, chunk);
            if (!device_check(&top->device, put(top, &rows, to->offset + row * to->row_bytes),
                              failure))
                return false;
        }
    }
    return file_check(top->file, failure);
}

bool top_send(const struct top *top, size_t id, struct expert *expert, struct failure *failure)
{
    const struct device *device = &top->device;
    const struct expert copy = slots_view(&top->slots, top->held, id);
    const char *error = NULL;
    for (size_t part = 0; part < PARTS && !error; part++)
        error = device->backend->send(device->gpu, copy.part[part].offset, expert->part[part].data,
                                      matrix_bytes(&copy.part[part]));
    *expert = copy;
    return device_check(device, error, failure);
}
