#include "analysis/definitions.h"

#include <string.h>

#include "format/printable.h"

struct stored_stack {
    uint32_t depth;
    const struct wt_location *frames[];
};

const char *wt_keep_text(struct wt_definitions *definitions, const char *text)
{
    char shown[4200];
    if (!definitions->texts)
        definitions->texts = g_string_chunk_new(4096);
    return g_string_chunk_insert(definitions->texts,
                                 wt_printable(shown, sizeof shown, text, SIZE_MAX));
}

static bool is_runtime(const char *module)
{
    static const char *const runtimes[] = {
        "libc.so", "libc-2", "libm.so", "libpthread", "libstdc++", "libc++", "libgcc_s", "libgomp",
        "libomp", "ld-linux", "ld-musl", "[vdso]", "libasan", "libtsan",
        /* Wine's */
        "ntdll.", "kernel32.", "kernelbase.", "ucrtbase.", "msvcrt.", "msvcp", "vcruntime"};
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
        if (g_str_has_prefix(module, runtimes[i]))
            return true;
    return false;
}

static void define_location(struct wt_definitions *definitions, const struct wt_ctx_frame *frame)
{
    *WT_GET(&definitions->locations, struct wt_location, frame->id) = (struct wt_location){
        .function = wt_keep_text(definitions, frame->function),
        .module = wt_keep_text(definitions, frame->module),
        .file = wt_keep_text(definitions, frame->file),
        .line = frame->line,
        .key = wt_text_key(frame->function, wt_text_key(frame->module, 0)),
        .is_named = !strchr("?[", frame->function[0]) && !g_str_has_prefix(frame->function, "0x"),
        .is_runtime = is_runtime(frame->module),
    };
}

static void define_stack(struct wt_definitions *definitions, const struct wt_ctx_stack *stack)
{
    if (!stack->id || wt_map_find(&definitions->stacks, stack->id))
        return;
    struct stored_stack *stored =
        wt_map_get(&definitions->stacks, stack->id, sizeof *stored + stack->depth * sizeof(void *));
    for (uint32_t i = 0; i < stack->depth; i++) {
        const struct wt_location *location = wt_map_find(&definitions->locations, stack->frames[i]);
        if (location)
            stored->frames[stored->depth++] = location;
    }
}

static void define_task(struct wt_definitions *definitions, const struct wt_ctx_task *task)
{
    *WT_GET(&definitions->tasks, struct wt_task, task->id) = (struct wt_task){
        .process = wt_keep_text(definitions, task->process),
        .thread = wt_keep_text(definitions, task->thread),
        .pid = task->pid,
        .tid = task->tid,
        .policy = task->policy,
        .allowed_cpus = task->allowed_cpus,
        .nice = (int)MIN(task->priority, 39) - 20,

    };
}

/* A task as a path of `loop` has it: one process's own thread is another's neighbour. */
static const struct wt_task *task_seen_from(struct wt_definitions *definitions, uint32_t id,
                                            uint32_t loop)
{
    const struct wt_task *task = wt_map_find(&definitions->tasks, id),
                         *first = wt_map_find(&definitions->tasks, loop);
    if (!task || !first || task->pid != first->pid)
        return task;
    struct wt_task *own = WT_GET(&definitions->tasks, struct wt_task, 1ULL << 32 | id);
    *own = *task;
    own->is_own = true;
    return own;
}

static struct wt_waiter waiter_of(struct wt_definitions *definitions, struct wt_hop hop,
                                  uint32_t loop)
{
    static const struct wt_task nobody = {.process = "", .thread = "", .is_own = true};
    static const struct wt_object nothing = {WT_OBJECT_NONE, "", ""};
    const struct wt_task *task = task_seen_from(definitions, hop.task, loop);
    const struct wt_object *object = wt_map_find(&definitions->objects, hop.object);
    return (struct wt_waiter){task ? task : &nobody, object ? object : &nothing,
                              MIN(hop.state, WT_MAX_CAUSES - 1)};
}

static void define_culprit(struct wt_definitions *definitions, const struct wt_ctx_culprit *from)
{
    uint32_t loop = from->n_hops ? from->hops[0].task : from->task;
    struct wt_waiter end =
        waiter_of(definitions, (struct wt_hop){from->task, from->cause, from->object}, loop);
    struct wt_culprit *culprit = WT_GET(&definitions->culprits, struct wt_culprit, from->id);
    *culprit = (struct wt_culprit){
        .cause = end.state,
        .counts_as = MIN(from->counts_as, WT_MAX_CAUSES - 1),
        .ending = (enum wt_ending)from->ending,
        .task = end.task,
        .by = task_seen_from(definitions, from->by, loop),
        .object = end.object,
        .n_hops = from->n_hops,
    };
    for (uint32_t i = 0; i < from->n_hops; i++)
        culprit->hops[i] = waiter_of(definitions, from->hops[i], loop);
}

void wt_define(struct wt_definitions *definitions, const struct wt_ctx_record *record)
{
    if (record->kind == WT_CTX_FRAME)
        define_location(definitions, &record->frame);
    else if (record->kind == WT_CTX_STACK)
        define_stack(definitions, &record->stack);
    else if (record->kind == WT_CTX_TASK)
        define_task(definitions, &record->task);
    else if (record->kind == WT_CTX_CULPRIT)
        define_culprit(definitions, &record->culprit);
    else if (record->kind == WT_CTX_OBJECT)
        *WT_GET(&definitions->objects, struct wt_object, record->id) =
            (struct wt_object){(enum wt_object_kind)record->object.kind,
                               wt_keep_text(definitions, record->object.call),
                               wt_keep_text(definitions, record->object.name)};
}

void wt_definitions_free(struct wt_definitions *definitions)
{
    wt_map_free(&definitions->locations);
    wt_map_free(&definitions->stacks);
    wt_map_free(&definitions->tasks);
    wt_map_free(&definitions->objects);
    wt_map_free(&definitions->culprits);
    g_clear_pointer(&definitions->texts, g_string_chunk_free);
}

struct wt_stack wt_find_stack(const struct wt_definitions *definitions, uint32_t id)
{
    const struct stored_stack *stored = wt_map_find(&definitions->stacks, id);
    return stored ? (struct wt_stack){stored->frames, stored->depth} : (struct wt_stack){0};
}

const struct wt_culprit *wt_find_culprit(const struct wt_definitions *definitions, uint32_t id)
{
    return wt_map_find(&definitions->culprits, id);
}

const struct wt_location *wt_stack_place(struct wt_stack stack)
{
    for (uint32_t i = 0; i < stack.depth; i++)
        if (stack.frames[i]->is_named && !stack.frames[i]->is_runtime)
            return stack.frames[i];
    return stack.depth ? stack.frames[0] : NULL;
}

const char *wt_name_of(const struct wt_definitions *definitions, uint32_t id)
{
    const struct wt_object *object = wt_map_find(&definitions->objects, id);
    return object ? object->name : "";
}
