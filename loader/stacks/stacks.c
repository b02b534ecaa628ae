#include "loader/stacks/stacks.h"

#include "loader/clock.h"

#define MOST_BYTES (24 << 20)
#define MOST_PROCESSES 48
#define KEPT_FOR_NS (60 * WT_SECOND)
#define LOOK_AGAIN_NS (100 * WT_MS)
#define BUSY_SHARE 3 /* unwinding may take a third of a CPU, after a burst */
#define BURST_NS (6 * WT_SECOND)

struct process {
    struct wt_unwinder unwinder;
    uint64_t used_ns, looked_ns, patience_ns;
};

static void free_process(void *process)
{
    wt_unwinder_free(process);
    g_free(process);
}

void wt_stacks_init(struct wt_stacks *stacks, struct wt_dictionary *dictionary)
{
    *stacks =
        (struct wt_stacks){.dictionary = dictionary,
                           .processes = g_hash_table_new_full(NULL, NULL, NULL, free_process)};
}

void wt_stacks_free(struct wt_stacks *stacks)
{
    g_hash_table_unref(stacks->processes);
}

static struct process *find(const struct wt_stacks *stacks, uint32_t pid)
{
    return g_hash_table_lookup(stacks->processes, GUINT_TO_POINTER(pid));
}

static void drop_least_used(struct wt_stacks *stacks)
{
    const struct process *oldest = NULL;
    GHashTableIter at;
    void *value;
    g_hash_table_iter_init(&at, stacks->processes);
    while (g_hash_table_iter_next(&at, NULL, &value))
        if (!oldest || ((const struct process *)value)->used_ns < oldest->used_ns)
            oldest = value;
    if (oldest)
        g_hash_table_remove(stacks->processes, GINT_TO_POINTER(oldest->unwinder.symbols.pid));
}

void wt_stacks_learn(struct wt_stacks *stacks, uint32_t pid)
{
    struct process *process = find(stacks, pid);
    if (!process) {
        if (g_hash_table_size(stacks->processes) >= MOST_PROCESSES)
            drop_least_used(stacks);
        process = g_new0(struct process, 1);
        process->unwinder.symbols.pid = (pid_t)pid;
        g_hash_table_insert(stacks->processes, GUINT_TO_POINTER(pid), process);
    }
    wt_unwinder_update(&process->unwinder);
    process->used_ns = process->looked_ns = wt_clock_ns(CLOCK_MONOTONIC_COARSE);
}

static gboolean is_unused(void *pid, void *process, void *now_ns)
{
    (void)pid;
    return *(const uint64_t *)now_ns - ((const struct process *)process)->used_ns > KEPT_FOR_NS;
}

void wt_stacks_trim(struct wt_stacks *stacks)
{
    g_hash_table_foreach_remove(stacks->processes, is_unused,
                                &(uint64_t){wt_clock_ns(CLOCK_MONOTONIC_COARSE)});
}

/* Code in no binary may be a new library's. If it stays so it is a JIT's, and we look less often.
 */
static void know_code_at(struct wt_stacks *stacks, uint32_t pid, uint64_t ip)
{
    struct process *process = find(stacks, pid);
    uint64_t now_ns = wt_clock_ns(CLOCK_MONOTONIC_COARSE);
    if (!process) {
        wt_stacks_learn(stacks, pid);
        return;
    }
    process->used_ns = now_ns;
    if (now_ns - process->looked_ns < process->patience_ns ||
        wt_module_at(&process->unwinder.symbols, ip))
        return;
    wt_stacks_learn(stacks, pid);
    process->patience_ns = wt_module_at(&process->unwinder.symbols, ip)
                               ? 0
                               : CLAMP(2 * process->patience_ns, LOOK_AGAIN_NS, 50 * LOOK_AGAIN_NS);
}

static void drop_bytes(struct wt_stack_copy *copy)
{
    copy->stacks->bytes -= copy->raw ? copy->raw->size : 0;
    g_clear_pointer(&copy->raw, g_free);
}

struct wt_stack_copy *wt_stack_copy(struct wt_stacks *stacks,
                                    const struct wt_stack_message *message)
{
    const struct wt_raw_stack *raw = &message->stack;
    if (!message->task.pid || !raw->ip)
        return NULL;
    know_code_at(stacks, message->task.pid, raw->ip);
    struct wt_stack_copy *copy = g_rc_box_new(struct wt_stack_copy);
    *copy = (struct wt_stack_copy){
        stacks, message->task.pid, 0, raw->ip, raw->sp, g_memdup2(raw, sizeof *raw + raw->size)};
    stacks->bytes += raw->size;
    if (stacks->bytes > MOST_BYTES && !wt_stack_id(copy))
        drop_bytes(copy);
    return copy;
}

static void clear_copy(void *copy)
{
    drop_bytes(copy);
}

void wt_stack_release(void *copy)
{
    g_rc_box_release_full(copy, clear_copy);
}

static uint32_t name_frames(struct wt_stacks *stacks, struct wt_symbols *symbols,
                            const struct wt_unwound *unwound)
{
    struct wt_ctx_stack stack = {0};
    for (uint32_t i = 0; i < unwound->depth; i++) {
        /* A return address is one past its call, which may be the last thing in its function. */
        const uint32_t *frames =
            wt_frames_at(symbols, stacks->dictionary, unwound->addresses[i] - (i > 0));
        for (size_t inlined = 0;
             inlined < WT_MAX_INLINED && frames[inlined] && stack.depth < WT_MAX_STACK_DEPTH;
             inlined++)
            stack.frames[stack.depth++] = frames[inlined];
    }
    return wt_intern(stacks->dictionary, WT_CTX_STACK, &stack);
}

uint32_t wt_stack_id(struct wt_stack_copy *copy)
{
    if (!copy || !copy->raw)
        return copy && wt_dictionary_use(copy->stacks->dictionary, copy->id) ? copy->id : 0;
    struct wt_stacks *stacks = copy->stacks;
    struct process *process = find(stacks, copy->pid);
    uint64_t began_ns = wt_clock_ns(CLOCK_MONOTONIC);
    struct wt_unwound *unwound = process && stacks->busy_until_ns < began_ns + BURST_NS
                                     ? wt_unwind(&process->unwinder, copy->raw)
                                     : NULL;
    if (!unwound)
        return 0;
    if (!wt_dictionary_use(stacks->dictionary, unwound->id))
        unwound->id = name_frames(stacks, &process->unwinder.symbols, unwound);
    stacks->busy_until_ns = MAX(stacks->busy_until_ns, began_ns) +
                            BUSY_SHARE * (wt_clock_ns(CLOCK_MONOTONIC) - began_ns);
    drop_bytes(copy);
    return copy->id = unwound->id;
}

bool wt_stack_spins(const struct wt_stack_copy *copy)
{
    struct process *process = copy ? find(copy->stacks, copy->pid) : NULL;
    return process && wt_spins_at(&process->unwinder.symbols, copy->ip);
}

static enum wt_code_kind kind_at(const struct process *process, uint64_t address)
{
    const struct wt_module *module = wt_module_at(&process->unwinder.symbols, address);
    return module ? module->kind : WT_CODE_OTHER;
}

enum wt_code_kind wt_stack_code_kind(const struct wt_stack_copy *copy)
{
    struct process *process = copy ? find(copy->stacks, copy->pid) : NULL;
    if (!process || !process->unwinder.symbols.has_driver)
        return WT_CODE_OTHER;
    enum wt_code_kind kind = kind_at(process, copy->ip);
    const struct wt_unwound *stack =
        kind == WT_CODE_SYSTEM && copy->raw ? wt_unwind(&process->unwinder, copy->raw) : NULL;
    for (uint32_t i = 1; stack && kind == WT_CODE_SYSTEM && i < stack->depth; i++)
        kind = kind_at(process, stack->addresses[i]);
    return kind;
}
