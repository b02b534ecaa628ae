#include "loader/probes/code.h"

#include <string.h>

#ifdef __aarch64__

size_t wt_find_returns(const uint8_t *code, size_t size, size_t *offsets, size_t most)
{
    size_t count = 0;
    for (size_t at = 0; at + 4 <= size && count < most; at += 4)
        if (!memcmp(code + at, &(uint32_t){0xd65f03c0}, 4))
            offsets[count++] = at;
    return count;
}

size_t wt_past_stack_check(const uint8_t *code, size_t size)
{
    (void)code, (void)size;
    return 0;
}

size_t wt_branch_before(const uint8_t *code, size_t size, size_t return_at)
{
    (void)code, (void)size;
    return return_at;
}

int64_t wt_first_address_taken(const uint8_t *code, size_t size)
{
    (void)code, (void)size;
    return 0;
}

#else

#include <Zydis/Zydis.h>

#define LONGEST_CHECK 48 /* bytes */
#define LONGEST_EPILOGUE 64

static bool decode(ZydisDecodedInstruction *instruction, const uint8_t *code, size_t size,
                   size_t at)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return at < size && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code + at,
                                                                   size - at, instruction));
}

size_t wt_find_returns(const uint8_t *code, size_t size, size_t *offsets, size_t most)
{
    ZydisDecodedInstruction instruction;
    size_t count = 0;
    for (size_t at = 0; count < most && decode(&instruction, code, size, at);
         at += instruction.length)
        if (instruction.mnemonic == ZYDIS_MNEMONIC_RET)
            offsets[count++] = at;
    return count;
}

size_t wt_past_stack_check(const uint8_t *code, size_t size)
{
    ZydisDecodedInstruction instruction;
    for (size_t at = 0; at < LONGEST_CHECK && decode(&instruction, code, size, at);) {
        at += instruction.length;
        if (instruction.mnemonic == ZYDIS_MNEMONIC_JBE)
            return at;
        if (instruction.mnemonic == ZYDIS_MNEMONIC_PUSH ||
            instruction.mnemonic == ZYDIS_MNEMONIC_RET)
            break;
    }
    return 0;
}

size_t wt_branch_before(const uint8_t *code, size_t size, size_t return_at)
{
    ZydisDecodedInstruction instruction;
    size_t branch = return_at;
    bool has_called = false;
    for (size_t at = 0; at < return_at && decode(&instruction, code, size, at);
         at += instruction.length) {
        ZydisInstructionCategory category = instruction.meta.category;
        has_called |= category == ZYDIS_CATEGORY_CALL;
        if (category == ZYDIS_CATEGORY_COND_BR && has_called && return_at - at <= LONGEST_EPILOGUE)
            branch = at;
        else if (category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_RET)
            branch = return_at;
    }
    for (size_t at = 0; decode(&instruction, code, size, at); at += instruction.length) {
        size_t to = at + instruction.length + (size_t)instruction.raw.imm[0].value.s;
        if (instruction.raw.imm[0].is_relative && to > branch && to <= return_at && at != branch)
            return return_at;
    }
    return branch;
}

int64_t wt_first_address_taken(const uint8_t *code, size_t size)
{
    ZydisDecodedInstruction instruction;
    for (size_t at = 0;
         decode(&instruction, code, size, at) && instruction.mnemonic != ZYDIS_MNEMONIC_RET;) {
        at += instruction.length;
        if (instruction.mnemonic == ZYDIS_MNEMONIC_LEA &&
            instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
            return (int64_t)at + instruction.raw.disp.value;
    }
    return 0;
}

#endif
