#include "loader/stacks/spin.h"

#include <string.h>

#define LONGEST_LOOP 128 /* bytes */

#ifdef __aarch64__

bool wt_is_spin_loop(const uint8_t *code, size_t size, size_t at)
{
    static const uint32_t hints[] = {0xd503203f /* yield */, 0xd503205f /* wfe */,
                                     0xd5033fdf /* isb */};
    for (size_t near = at < 16 ? 0 : at - 16; near <= at + 16 && near + 4 <= size; near += 4)
        for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
            if (!memcmp(code + near, &hints[i], 4))
                return true;
    return false;
}

#else

#include <Zydis/Zydis.h>

struct instruction {
    ZydisDecodedInstruction is;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* What a loop's body does. Registers are bits of a set. */
struct body {
    uint32_t written, read_first, addresses, counters;
    unsigned branches;
    bool pauses, works, looks, stores_on_stack;
};

static bool decode(struct instruction *instruction, const uint8_t *code, size_t size, size_t at)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return at < size &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code + at, size - at, &instruction->is,
                                               instruction->operands));
}

static uint32_t bit_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? 1U << (whole - ZYDIS_REGISTER_RAX)
               : 0;
}

static void note_memory(struct body *body, const ZydisDecodedOperand *operand, bool is_atomic)
{
    uint32_t registers = bit_of(operand->mem.base) | bit_of(operand->mem.index);
    bool on_stack =
        registers == bit_of(ZYDIS_REGISTER_RSP) || registers == bit_of(ZYDIS_REGISTER_RBP);
    body->addresses |= registers;
    body->read_first |= registers & ~body->written;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && !is_atomic)
        *(on_stack ? &body->stores_on_stack : &body->works) = true;
    else if (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM)
        body->looks = true;
}

static void note(struct body *body, const struct instruction *instruction)
{
    ZydisMnemonic name = instruction->is.mnemonic;
    ZydisInstructionCategory category = instruction->is.meta.category;
    const ZydisDecodedOperand *operands = instruction->operands;
    if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP)
        return;
    bool is_atomic = name == ZYDIS_MNEMONIC_XCHG || name == ZYDIS_MNEMONIC_CMPXCHG;
    bool counts = (name == ZYDIS_MNEMONIC_INC || name == ZYDIS_MNEMONIC_DEC ||
                   ((name == ZYDIS_MNEMONIC_ADD || name == ZYDIS_MNEMONIC_SUB) &&
                    operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)) &&
                  operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
    bool only_looks = category == ZYDIS_CATEGORY_DATAXFER || category == ZYDIS_CATEGORY_COND_BR ||
                      category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_SETCC ||
                      name == ZYDIS_MNEMONIC_CMP || name == ZYDIS_MNEMONIC_TEST ||
                      name == ZYDIS_MNEMONIC_AND || name == ZYDIS_MNEMONIC_LEA;
    body->pauses |= name == ZYDIS_MNEMONIC_PAUSE;
    body->works |= !only_looks && !counts && !is_atomic;
    body->branches += category == ZYDIS_CATEGORY_COND_BR;
    body->counters |= counts ? bit_of(operands[0].reg.value) : 0;
    uint32_t written = 0;
    for (const ZydisDecodedOperand *operand = operands;
         operand < operands + instruction->is.operand_count_visible; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            note_memory(body, operand, is_atomic);
        uint32_t bit =
            operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? bit_of(operand->reg.value) : 0;
        body->read_first |=
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? bit & ~body->written : 0;
        written |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? bit : 0;
    }
    body->written |= written;
}

static bool only_waits(const uint8_t *code, size_t size, size_t from, size_t until)
{
    struct body body = {0};
    struct instruction instruction;
    for (size_t at = from; at < until; at += instruction.is.length) {
        if (!decode(&instruction, code, size, at))
            return false;
        note(&body, &instruction);
    }
    /* Nothing may go from one round to the next but a count of rounds, with a second way out. */
    uint32_t carried = body.read_first & body.written;
    bool counts_rounds = body.counters && (body.branches < 2 || body.stores_on_stack ||
                                           body.counters & body.addresses);
    return body.pauses ||
           (body.looks && !body.works && !counts_rounds && !(carried & ~body.counters));
}

bool wt_is_spin_loop(const uint8_t *code, size_t size, size_t at)
{
    struct instruction instruction;
    for (size_t next = at; next < at + LONGEST_LOOP && decode(&instruction, code, size, next);) {
        ZydisInstructionCategory category = instruction.is.meta.category;
        next += instruction.is.length;
        if ((category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) &&
            instruction.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            size_t target = next + (size_t)instruction.operands[0].imm.value.s;
            if (target <= at && next - target <= LONGEST_LOOP)
                return only_waits(code, size, target, next);
        }
        if (category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_RET ||
            category == ZYDIS_CATEGORY_CALL)
            break;
    }
    /* A tick that comes during a pause is delivered just after it. */
    return at >= 2 && at <= size && !memcmp(code + at - 2, "\xf3\x90", 2);
}

#endif
