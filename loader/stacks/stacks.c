#include "loader/stacks/stacks.h"

#include <errno.h>
#include <signal.h>

#include "loader/clock.h"
#include "loader/process/events.h"

#define MOST_BYTES (24 << 20)
#define MOST_PROCESSES 48
#define MOST_EARLIER 3
#define MOST_MAPPED 256
#define KEPT_FOR_NS (60 * WT_SECOND)
#define KEPT_DEAD_NS (3 * WT_SECOND)
#define LOOK_AGAIN_NS (100 * WT_MS)
#define BUSY_SHARE 3 /* unwinding may take a third of a CPU, after a burst */
#define BURST_NS (6 * WT_SECOND)

struct process {
    struct wt_unwinder *unwinder;
    GQueue earlier; /* unwinders for code that other code has since replaced; the latest is first */
    GArray *mapped; /* struct wt_mapped: the latest */
    uint64_t used_ns, looked_ns, patience_ns;
};

static void free_unwinder(void *unwinder)
{
    wt_unwinder_free(unwinder);
    g_free(unwinder);
}

static void free_process(void *freed)
{
    struct process *process = freed;
    free_unwinder(process->unwinder);
    g_queue_clear_full(&process->earlier, free_unwinder);
    wt_array_free(&process->mapped);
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
        g_hash_table_remove(stacks->processes, GINT_TO_POINTER(oldest->unwinder->symbols.pid));
}

static struct wt_unwinder *new_unwinder(uint32_t pid)
{
    struct wt_unwinder *unwinder = g_new0(struct wt_unwinder, 1);
    unwinder->symbols.pid = (pid_t)pid;
    return unwinder;
}

static struct process *learn(struct wt_stacks *stacks, uint32_t pid)
{
    struct process *process = find(stacks, pid);
    if (!process) {
        if (g_hash_table_size(stacks->processes) >= MOST_PROCESSES)
            drop_least_used(stacks);
        process = g_new0(struct process, 1);
        process->unwinder = new_unwinder(pid);
        g_hash_table_insert(stacks->processes, GUINT_TO_POINTER(pid), process);
    }
    wt_unwinder_update(process->unwinder);
    process->used_ns = process->looked_ns = wt_clock_ns(CLOCK_MONOTONIC_COARSE);
    return process;
}

static bool is_replaced(const struct process *process, const struct wt_mapped *file)
{
    const struct wt_module *known = wt_module_at(&process->unwinder->symbols, file->start);
    return known && known->ino != file->ino;
}

static void note_mapped(struct process *process, const struct wt_news *news)
{
    WT_EACH (struct wt_mapped, file, news->mapped) {
        if (wt_count(process->mapped) == MOST_MAPPED)
            g_array_remove_range(process->mapped, 0, MOST_MAPPED / 2);
        WT_ADD(&process->mapped, struct wt_mapped) = *file;
    }
}

void wt_stacks_note_mapped(struct wt_stacks *stacks, const struct wt_news *news)
{
    struct process *process = find(stacks, (uint32_t)news->pid);
    if (process)
        note_mapped(process, news);
}

void wt_stacks_take_news(struct wt_stacks *stacks, const struct wt_news *news)
{
    uint32_t pid = (uint32_t)news->pid;
    struct process *process = find(stacks, pid);
    bool has_replaced = false;
    WT_EACH (const struct wt_mapped, file, news->mapped)
        has_replaced |= process && is_replaced(process, file);
    if (has_replaced) {
        g_queue_push_head(&process->earlier, process->unwinder);
        process->unwinder = new_unwinder(pid);
        if (process->earlier.length > MOST_EARLIER)
            free_unwinder(g_queue_pop_tail(&process->earlier));
    }
    note_mapped(learn(stacks, pid), news);
}

void wt_stacks_forget(struct wt_stacks *stacks, uint32_t pid)
{
    g_hash_table_remove(stacks->processes, GUINT_TO_POINTER(pid));
}

static gboolean is_unused(void *pid, void *process, void *now_ns)
{
    uint64_t unused_ns = *(const uint64_t *)now_ns - ((const struct process *)process)->used_ns;
    return unused_ns > KEPT_FOR_NS ||
           (unused_ns > KEPT_DEAD_NS && kill(GPOINTER_TO_INT(pid), 0) && errno == ESRCH);
}

void wt_stacks_trim(struct wt_stacks *stacks)
{
    g_hash_table_foreach_remove(stacks->processes, is_unused,
                                &(uint64_t){wt_clock_ns(CLOCK_MONOTONIC_COARSE)});
}

/* Code in no binary may be a new library's. If it stays so it is a JIT's: look less often. */
static void know_code_at(struct wt_stacks *stacks, uint32_t pid, uint64_t ip)
{
    struct process *process = find(stacks, pid);
    uint64_t now_ns = wt_clock_ns(CLOCK_MONOTONIC_COARSE);
    if (!process) {
        learn(stacks, pid);
        return;
    }
    process->used_ns = now_ns;
    if (now_ns - process->looked_ns < process->patience_ns ||
        wt_module_at(&process->unwinder->symbols, ip))
        return;
    learn(stacks, pid);
    process->patience_ns = wt_module_at(&process->unwinder->symbols, ip)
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
    *copy = (struct wt_stack_copy){stacks,
                                   message->task.pid,
                                   0,
                                   message->time_ns,
                                   raw->ip,
                                   wt_place_sp(raw),
                                   g_memdup2(raw, sizeof *raw + raw->size)};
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

/* The mappings of an address on each side of a time. */
struct sighting {
    uint64_t address, time_ns;
    const struct wt_mapped *then, *later;
};

static void consider(struct sighting *sighting, const struct wt_mapped *file)
{
    if (sighting->address >= file->start && sighting->address < file->end && file->ino &&
        !sighting->later)
        *(file->time_ns <= sighting->time_ns ? &sighting->then : &sighting->later) = file;
}

/* Whether a module is the code that was at an address then, as far as the kernel's events tell. */
static bool was_there(const struct process *process, const struct wt_module *module,
                      uint64_t address, const struct wt_stack_copy *copy)
{
    struct sighting sighting = {address, copy->time_ns - copy->stacks->offset_ns, NULL, NULL};
    WT_EACH (const struct wt_mapped, file, process->mapped)
        consider(&sighting, file);
    WT_EACH (const struct wt_process_event, untold, copy->stacks->family->events)
        if (untold->pid == (pid_t)copy->pid)
            consider(&sighting, &untold->is);
    return !module || (sighting.then ? module->ino == sighting.then->ino
                                     : !sighting.later || module->ino != sighting.later->ino);
}

/* With the binaries that the process had when the copy was made; NULL if we no longer have them. */
static struct wt_unwound *unwind_as_it_was(const struct process *process,
                                           const struct wt_stack_copy *copy,
                                           struct wt_unwinder **used)
{
    wt_events_read(copy->stacks->family);
    for (GList first = {process->unwinder, process->earlier.head, NULL}, *at = &first; at;
         at = at->next) {
        *used = at->data;
        struct wt_unwound *stack = wt_unwind(*used, copy->raw);
        uint32_t good = 0;
        while (stack && good < stack->depth &&
               was_there(process, wt_module_at(&(*used)->symbols, stack->addresses[good]),
                         stack->addresses[good], copy))
            good++;
        if (stack && good == stack->depth)
            return stack;
    }
    return NULL;
}

uint32_t wt_stack_id(struct wt_stack_copy *copy)
{
    if (!copy || !copy->raw)
        return copy && wt_dictionary_use(copy->stacks->dictionary, copy->id) ? copy->id : 0;
    struct wt_stacks *stacks = copy->stacks;
    struct process *process = find(stacks, copy->pid);
    uint64_t began_ns = wt_clock_ns(CLOCK_MONOTONIC);
    struct wt_unwinder *unwinder;
    struct wt_unwound *unwound = process && stacks->busy_until_ns < began_ns + BURST_NS
                                     ? unwind_as_it_was(process, copy, &unwinder)
                                     : NULL;
    if (!unwound)
        return 0;
    if (!wt_dictionary_use(stacks->dictionary, unwound->id))
        unwound->id = name_frames(stacks, &unwinder->symbols, unwound);
    stacks->busy_until_ns = MAX(stacks->busy_until_ns, began_ns) +
                            BUSY_SHARE * (wt_clock_ns(CLOCK_MONOTONIC) - began_ns);
    drop_bytes(copy);
    return copy->id = unwound->id;
}

bool wt_stack_spins(const struct wt_stack_copy *copy)
{
    struct process *process = copy ? find(copy->stacks, copy->pid) : NULL;
    return process && wt_spins_at(&process->unwinder->symbols, copy->ip);
}

static enum wt_code_kind kind_at(const struct process *process, uint64_t address)
{
    const struct wt_module *module = wt_module_at(&process->unwinder->symbols, address);
    return module ? module->kind : WT_CODE_OTHER;
}

enum wt_code_kind wt_stack_code_kind(const struct wt_stack_copy *copy)
{
    struct process *process = copy ? find(copy->stacks, copy->pid) : NULL;
    if (!process || !process->unwinder->symbols.has_driver)
        return WT_CODE_OTHER;
    enum wt_code_kind kind = kind_at(process, copy->ip);
    const struct wt_unwound *stack =
        kind == WT_CODE_SYSTEM && copy->raw ? wt_unwind(process->unwinder, copy->raw) : NULL;
    for (uint32_t i = 1; stack && kind == WT_CODE_SYSTEM && i < stack->depth; i++)
        kind = kind_at(process, stack->addresses[i]);
    return kind;
}
