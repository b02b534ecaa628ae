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

#else

#include <Zydis/Zydis.h>

#define LONGEST_CHECK 48 /* bytes */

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

#endif
