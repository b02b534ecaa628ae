#include "loader/watch/unwind.h"

#include <stdio.h>
#include <string.h>

#define ONLY_THREAD 1
#define NOT_FOUND UINT16_MAX

/* DWARF's numbers for the registers that a copy comes with. */
#ifdef __aarch64__
enum {
    FP = 29,
    LINK = 30,
    SP = 31
};
#else
enum {
    FP = 6,
    SP = 7,
    LINK = 16
};
#endif

static pid_t next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
    (void)dwfl;
    bool first = !*thread;
    *thread = unwinder;
    return first ? ONLY_THREAD : 0;
}

static bool word_at(const struct wt_raw_stack *raw, uint64_t offset, uint64_t *word)
{
    if (raw->size < sizeof *word || offset > raw->size - sizeof *word)
        return false;
    memcpy(word, raw->bytes + offset, sizeof *word);
    return true;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)dwfl;
    const struct wt_raw_stack *raw = ((const struct wt_unwinder *)context)->raw;
    return word_at(raw, address - raw->sp, word);
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const struct wt_raw_stack *raw = ((const struct wt_unwinder *)context)->raw;
    dwfl_thread_state_register_pc(thread, raw->ip);
    return dwfl_thread_state_registers(thread, FP, 1, &raw->fp) &&
           dwfl_thread_state_registers(thread, SP, 1, &raw->sp) &&
           dwfl_thread_state_registers(thread, LINK, 1, raw->link ? &raw->link : &raw->ip);
}

void wt_unwinder_update(struct wt_unwinder *unwinder, pid_t thread)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_memory,
                                                    .set_initial_registers = set_registers};
    if (!wt_symbols_update(&unwinder->symbols, thread))
        return;
    memset(unwinder->known, 0, sizeof unwinder->known);
    dwfl_attach_state(unwinder->symbols.dwfl, NULL, ONLY_THREAD, &callbacks, unwinder);
}

void wt_unwinder_free(struct wt_unwinder *unwinder)
{
    wt_symbols_free(&unwinder->symbols);
    wt_stack_table_free(&unwinder->table);
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
    struct wt_unwound *stack = context;
    Dwarf_Addr address;
    if (!dwfl_frame_pc(frame, &address, NULL))
        return DWARF_CB_ABORT;
    stack->addresses[stack->depth++] = address;
    return stack->depth < WT_MAX_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* Return addresses lie in the copy in the order of their frames. */
static void locate_returns(struct wt_unwound *stack, const struct wt_raw_stack *raw)
{
    uint64_t offset = 0, word;
    for (uint32_t i = 1; i < stack->depth; i++) {
        uint64_t at = offset;
        bool readable;
        while ((readable = word_at(raw, at, &word)) && word != stack->addresses[i])
            at += sizeof word;
        stack->found_at[i] = readable ? (uint16_t)at : NOT_FOUND;
        offset = readable ? at + sizeof word : offset;
    }
}

static bool matches(const struct wt_unwound *stack, const struct wt_raw_stack *raw)
{
    if (!stack->depth || stack->addresses[0] != raw->ip || stack->sp != raw->sp)
        return false;
    uint64_t word;
    for (uint32_t i = 1; i < stack->depth; i++)
        if (!word_at(raw, stack->found_at[i], &word) || word != stack->addresses[i])
            return false;
    return true;
}

static struct wt_unwound *walk(struct wt_unwinder *unwinder, const struct wt_raw_stack *raw)
{
    uint64_t hash = (raw->ip ^ raw->sp) * 0x9e3779b97f4a7c15;
    struct wt_unwound *stack = &unwinder->known[(hash >> 32) % WT_UNWOUND_SLOTS];
    if (matches(stack, raw))
        return stack;
    *stack = (struct wt_unwound){.sp = raw->sp, .addresses = {raw->ip}};
    unwinder->raw = raw;
    if (unwinder->symbols.dwfl)
        dwfl_getthread_frames(unwinder->symbols.dwfl, ONLY_THREAD, add_frame, stack);
    stack->depth += !stack->depth;
    locate_returns(stack, raw);
    return stack;
}

uint32_t wt_unwind(struct wt_unwinder *unwinder, const struct wt_raw_stack *raw)
{
    if (!raw->ip)
        return 0;
    struct wt_unwound *stack = walk(unwinder, raw);
    if (wt_stack_text(&unwinder->table, stack->id))
        return stack->id;
    char text[WT_MAX_FRAMES * 257 + 1], *end = text;
    /* A return address is one past its call, which may be the last thing in its function. */
    for (uint32_t i = 0; i < stack->depth; i++)
        end += sprintf(end, "%.255s\n",
                       wt_symbols_name(&unwinder->symbols, stack->addresses[i] - (i > 0)));
    return stack->id = wt_stack_add(&unwinder->table, text);
}

bool wt_is_in_gpu_driver(struct wt_unwinder *unwinder, const struct wt_raw_stack *raw)
{
    if (!unwinder->symbols.has_gpu_driver)
        return false;
    enum wt_code_kind kind = wt_symbols_kind(&unwinder->symbols, raw->ip);
    const struct wt_unwound *stack = kind == WT_CODE_SYSTEM ? walk(unwinder, raw) : NULL;
    for (uint32_t i = 1; stack && kind == WT_CODE_SYSTEM && i < stack->depth; i++)
        kind = wt_symbols_kind(&unwinder->symbols, stack->addresses[i]);
    return kind == WT_CODE_GPU_DRIVER;
}
