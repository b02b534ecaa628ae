#include "loader/stacks/unwind.h"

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

/* With pointer authentication a saved return address has a signature in its top bits. This is
 * XPACLRI, which strips it, and which an older CPU takes as a no-op. */
static uint64_t without_signature(uint64_t word)
{
#ifdef __aarch64__
    register uint64_t link __asm__("x30") = word;
    __asm__("hint #7" : "+r"(link));
    word = link;
#endif
    return word;
}

static bool word_at(const struct wt_raw_stack *raw, uint64_t offset, uint64_t *word)
{
    if (raw->size < sizeof *word || offset > raw->size - sizeof *word)
        return false;
    memcpy(word, (const char *)(raw + 1) + offset, sizeof *word);
    *word = without_signature(*word);
    return true;
}

/* In the thread's present stack, or in the Windows one that it has left. */
static bool read_stack(const void *copy, uint64_t address, uint64_t *word)
{
    const struct wt_raw_stack *raw = copy;
    const struct wt_windows_stack *windows = &raw->windows;
    if (!windows->sp || address - raw->sp < windows->at)
        return word_at(raw, address - raw->sp, word);
    return address >= windows->sp && word_at(raw, windows->at + (address - windows->sp), word);
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)dwfl;
    return read_stack(((const struct wt_unwinder *)context)->raw, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const struct wt_unwinder *unwinder = context;
    const struct wt_raw_stack *raw = unwinder->raw;
    uint64_t link = raw->link ? without_signature(raw->link) : raw->ip;
    dwfl_thread_state_register_pc(thread, unwinder->first_pc);
    return dwfl_thread_state_registers(thread, FP, 1, &raw->fp) &&
           dwfl_thread_state_registers(thread, SP, 1, &raw->sp) &&
           dwfl_thread_state_registers(thread, LINK, 1, &link);
}

void wt_unwinder_update(struct wt_unwinder *unwinder)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_memory,
                                                    .set_initial_registers = set_registers};
    if (!wt_symbols_update(&unwinder->symbols))
        return;
    g_free(unwinder->known);
    unwinder->known = g_new0(struct wt_unwound, WT_UNWOUND_SLOTS);
    dwfl_attach_state(unwinder->symbols.dwfl, NULL, ONLY_THREAD, &callbacks, unwinder);
}

void wt_unwinder_free(struct wt_unwinder *unwinder)
{
    wt_symbols_free(&unwinder->symbols);
    g_free(unwinder->known);
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
    struct wt_unwound *stack = context;
    Dwarf_Addr address;
    if (!dwfl_frame_pc(frame, &address, NULL))
        return DWARF_CB_ABORT;
    stack->addresses[stack->depth++] = address;
    return stack->depth < WT_MAX_STACK_DEPTH ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* Adds the frames of Windows binaries, from `address` on. */
static void unwind_pe(const struct wt_symbols *symbols, uint64_t address, struct wt_pe_frame frame,
                      struct wt_unwound *stack)
{
    const struct wt_module *module;
    while (stack->depth < WT_MAX_STACK_DEPTH && (module = wt_module_at(symbols, address)) &&
           !module->dwfl) {
        stack->addresses[stack->depth++] = address;
        address = wt_pe_unwind(&module->pe, (uint32_t)(address - module->start), &frame);
    }
}

/* The vdso of arm64 has no unwind tables, and libdw would take its caller's frame for its own. A
 * function that has made no frame record still has its caller in the link register. */
static bool is_in_leaf_of_vdso(const struct wt_symbols *symbols, const struct wt_raw_stack *raw)
{
    const struct wt_module *module = raw->link ? wt_module_at(symbols, raw->ip) : NULL;
    uint64_t saved;
    return module && !module->ino &&
           !(read_stack(raw, raw->fp + sizeof saved, &saved) &&
             saved == without_signature(raw->link));
}

static void unwind_elf(struct wt_unwinder *unwinder, const struct wt_raw_stack *raw,
                       struct wt_unwound *stack)
{
    bool skips_leaf = is_in_leaf_of_vdso(&unwinder->symbols, raw);
    unwinder->raw = raw;
    unwinder->first_pc = skips_leaf ? without_signature(raw->link) : raw->ip;
    stack->depth = skips_leaf;
    dwfl_getthread_frames(unwinder->symbols.dwfl, ONLY_THREAD, add_frame, stack);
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
    if (stack->depth < 2 || stack->addresses[0] != raw->ip || stack->sp != raw->sp)
        return false;
    uint64_t word;
    for (uint32_t i = 1; i < stack->depth; i++)
        if (stack->addresses[i] != raw->windows.ip &&
            (!word_at(raw, stack->found_at[i], &word) || word != stack->addresses[i]))
            return false;
    return true;
}

struct wt_unwound *wt_unwind(struct wt_unwinder *unwinder, const struct wt_raw_stack *raw)
{
    if (!unwinder->known)
        return NULL;
    uint64_t slot = wt_place(raw->ip, wt_place_sp(raw)) % WT_UNWOUND_SLOTS;
    struct wt_unwound *stack = &unwinder->known[slot];
    if (matches(stack, raw))
        return stack;
    *stack = (struct wt_unwound){.sp = raw->sp, .addresses = {raw->ip}};
    const struct wt_symbols *symbols = &unwinder->symbols;
    unwind_pe(symbols, raw->ip, (struct wt_pe_frame){raw->sp, raw->fp, read_stack, raw}, stack);
    if (!stack->depth)
        unwind_elf(unwinder, raw, stack);
    stack->depth += !stack->depth;
    const struct wt_windows_stack *windows = &raw->windows;
    if (windows->sp)
        unwind_pe(symbols, windows->ip,
                  (struct wt_pe_frame){windows->sp, windows->fp, read_stack, raw}, stack);
    locate_returns(stack, raw);
    return stack;
}
