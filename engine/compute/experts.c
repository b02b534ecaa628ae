#include "engine/compute/experts.h"

#include <math.h>
#include <string.h>

#include "engine/compute/kernels.h"

#define TOKENS_WORTH_SENDING 4 /* with fewer, the CPU is done before the copy would be */

/* One of the two steps of the CPU's share. A job is `rows` rows of one task. */
struct step {
    struct experts *experts;
    size_t rows, jobs_per_task;
};

bool experts_allocate(struct experts *experts, struct arena *arena, struct failure *failure)
{
    const struct shape *shape = &experts->model->shape;
    const size_t entries = MAX_BATCH * shape->used;
    experts->tasks = arena_alloc(arena, shape->experts, sizeof *experts->tasks);
    experts->in = arena_alloc(arena, entries * shape->width, sizeof(float));
    experts->out = arena_alloc(arena, entries * shape->width, sizeof(float));
    experts->hidden = arena_alloc(arena, entries * shape->ffn, sizeof(float));
    experts->raised = arena_alloc(arena, entries * shape->ffn, sizeof(float));
    return arena_check(arena, "the experts' activations", failure);
}

static void find_weights(struct experts *experts, struct task *task, bool draft)
{
    const struct top *top = experts->top;
    struct wtrace_loop *trace = experts->pool->trace;
    const size_t slot = top->slots.slot_of[task->id], counted = draft ? 0 : task->count;
    if (is_held(slot)) {
        task->expert = slots_view(&top->slots, slot, task->id);
        task->on_gpu = top->device.backend != NULL;
        wtrace_count(trace, WTRACE_VRAM_HITS, counted);
        return;
    }
    task->expert = ram_read(experts->ram, task->id);
    if (!task->expert.part[GATE].data)
        ram_stage(experts->ram, task->id, task->keep);
    else
        task->on_gpu = top->has_spare && task->count >= TOKENS_WORTH_SENDING;
    if (task->on_gpu) {
        wtrace_count(trace, WTRACE_PCIE, 1);
    } else {
        wtrace_count(trace, WTRACE_CPU_ENTRIES, counted);
        wtrace_count(trace, WTRACE_CPU_MISSES, counted > 0);
    }
}

static void add_task(struct experts *experts, struct task task)
{
    size_t at = experts->n_tasks++;
    if (task.on_gpu) {
        experts->tasks[at] = experts->tasks[experts->gpu_tasks];
        at = experts->gpu_tasks++;
        experts->gpu_entries += task.count;
    }
    experts->tasks[at] = task;
}

static void plan(struct experts *experts, const struct routing *routing)
{
    const size_t in_layer = experts->model->shape.experts;
    uint8_t tokens_at[MAX_EXPERTS] = {0};
    for (size_t i = 0; i < routing->tokens * routing->used; i++)
        tokens_at[routing->routes[i].expert]++;
    experts->n_tasks = experts->gpu_tasks = experts->gpu_entries = 0;
    for (size_t index = 0; index < in_layer; index++) {
        if (!tokens_at[index])
            continue;
        struct task task = {.id = routing->layer * in_layer + index, .count = tokens_at[index]};
        experts->heat[task.id] += routing->draft ? 0 : HEAT_OF_USE;
        find_weights(experts, &task, routing->draft);
        add_task(experts, task);
    }
}

/* Lays the tokens out so that each task's are together. */
static void gather(struct experts *experts, const struct routing *routing, const float *x)
{
    const struct shape *shape = &experts->model->shape;
    size_t entry = 0;
    for (struct task *task = experts->tasks; task < experts->tasks + experts->n_tasks; task++) {
        task->first = entry;
        for (size_t i = 0; i < routing->tokens * routing->used; i++) {
            if (routing->routes[i].expert != task->id % shape->experts)
                continue;
            memcpy(experts->in + entry * shape->width, x + i / routing->used * shape->width,
                   shape->width * sizeof(float));
            experts->entry_of[i] = entry++;
        }
    }
}

/* In the order of the routes, so that the sum does not depend on the tiers. */
static void scatter(const struct experts *experts, const struct routing *routing, float *sum)
{
    const size_t width = experts->model->shape.width;
    for (size_t i = 0; i < routing->tokens * routing->used; i++) {
        const float *out = experts->out + experts->entry_of[i] * width;
        const float weight = routing->routes[i].weight;
        float *token = sum + i / routing->used * width;
        for (size_t j = 0; j < width; j++)
            token[j] += weight * out[j];
    }
}

static const struct task *task_of(const struct step *step, size_t job)
{
    return &step->experts->tasks[step->experts->gpu_tasks + job / step->jobs_per_task];
}

/* Multiplies the job's rows of one part, reading them first if need be. Returns their number. */
static size_t apply(const struct step *step, size_t job, size_t part, const float *in, float *out)
{
    _Alignas(ARENA_ALIGNMENT) uint8_t chunk[CHUNK_BYTES];
    const struct task *task = task_of(step, job);
    const struct matrix *whole = &task->expert.part[part];
    const size_t row = job % step->jobs_per_task * step->rows;
    struct matrix rows = matrix_slice(whole, row, step->rows);
    file_fetch(step->experts->ram->file, &rows,
               task->keep[part] ? task->keep[part] + row * rows.row_bytes : chunk);
    kernels_for_this_cpu()->multiply(&rows, in + task->first * whole->columns, task->count,
                                     out + task->first * whole->rows + row, whole->rows);
    return rows.rows;
}

static void widen(void *context, size_t job)
{
    const struct step *step = context;
    const struct experts *experts = step->experts;
    const struct task *task = task_of(step, job);
    apply(step, job, GATE, experts->in, experts->hidden);
    const size_t rows = apply(step, job, UP, experts->in, experts->raised);
    for (size_t entry = task->first; entry < task->first + task->count; entry++) {
        const size_t at =
            entry * experts->model->shape.ffn + job % step->jobs_per_task * step->rows;
        float *hidden = experts->hidden + at;
        for (size_t i = 0; i < rows; i++)
            hidden[i] = hidden[i] / (1 + expf(-hidden[i])) * experts->raised[at + i];
    }
}

static void narrow(void *context, size_t job)
{
    const struct step *step = context;
    apply(step, job, DOWN, step->experts->hidden, step->experts->out);
}

/* `stored` is the step's matrix with the longest rows in the file. */
static void run_step(struct experts *experts, pool_job *job, const struct matrix *stored)
{
    struct step step = {.experts = experts, .rows = CHUNK_BYTES / stored->row_bytes};
    step.jobs_per_task = (stored->rows + step.rows - 1) / step.rows;
    pool_run(experts->pool, job, &step,
             (experts->n_tasks - experts->gpu_tasks) * step.jobs_per_task);
}

static bool start_gpu(struct experts *experts, struct failure *failure)
{
    const struct device *device = &experts->top->device;
    const char *error = device->backend->begin(device->gpu, experts->in, experts->gpu_entries);
    for (size_t i = 0; i < experts->gpu_tasks && !error; i++) {
        struct task *task = &experts->tasks[i];
        if (task->expert.part[GATE].data &&
            !top_send(experts->top, task->id, &task->expert, failure))
            return false;
        error = device->backend->run(device->gpu, &task->expert, task->first, task->count);
    }
    return device_check(device, error, failure);
}

static bool finish_gpu(struct experts *experts, struct failure *failure)
{
    const struct device *device = &experts->top->device;
    struct wtrace_loop *trace = experts->pool->trace;
    const uint64_t start = wtrace_window_on(trace) ? wtrace_clock_ns() : 0;
    const char *error = device->backend->finish(device->gpu, experts->out, experts->gpu_entries);
    if (wtrace_window_on(trace))
        wtrace_count(trace, WTRACE_WAIT_NS, wtrace_clock_ns() - start);
    return device_check(device, error, failure);
}

bool experts_run(struct experts *experts, const struct routing *routing, const float *x, float *sum,
                 struct failure *failure)
{
    const struct matrix *stored = experts->model->layers[routing->layer].first_expert.part;
    plan(experts, routing);
    gather(experts, routing, x);
    if (experts->gpu_tasks && !start_gpu(experts, failure))
        return false;
    run_step(experts, widen, &stored[stored[GATE].row_bytes > stored[UP].row_bytes ? GATE : UP]);
    run_step(experts, narrow, &stored[DOWN]);
    if (experts->gpu_tasks && !finish_gpu(experts, failure))
        return false;
    scatter(experts, routing, sum);
    return file_check(experts->ram->file, failure);
}
