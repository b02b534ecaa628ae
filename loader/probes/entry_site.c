#include "loader/probes/entry_site.h"

#include <stdbool.h>
#include <string.h>

#define LONGEST_PATTERN 4

static bool is_emulated(const uint8_t *at)
{
    bool push = (at[0] & 0xf8) == 0x50 || (at[0] == 0x41 && (at[1] & 0xf8) == 0x50);
    bool branch = (at[0] & 0xf0) == 0x70 || (at[0] == 0x0f && (at[1] & 0xf0) == 0x80);
    return push || branch || at[0] == 0xe8 || at[0] == 0xe9 || at[0] == 0xeb;
}

/* The length of an instruction that changes nothing but %rax and the flags, or 0. */
static size_t harmless_length(const uint8_t *at)
{
    if (!memcmp(at, "\xf3\x0f\x1e\xfa", 4)) /* endbr64 */
        return 4;
    if (at[0] == 0x48 && at[1] == 0x85 && at[2] >= 0xc0) /* test %reg, %reg */
        return 3;
    if (at[0] != 0x48 || at[1] != 0x8b)
        return 0;
    if (at[2] == 0x00 || at[2] == 0x07) /* mov (%rax or %rdi), %rax */
        return 3;
    return at[2] == 0x40 || at[2] == 0x47 ? 4 : 0; /* the same with a one-byte displacement */
}

size_t wt_entry_site(const uint8_t code[WT_ENTRY_BYTES])
{
    for (size_t at = 0, length = 1; length && at + LONGEST_PATTERN <= WT_ENTRY_BYTES;
         at += length) {
        if (is_emulated(code + at))
            return at;
        length = harmless_length(code + at);
    }
    return 0;
}
