#include "loader/probes/chain.h"

#include <string.h>

#include "loader/probes/code.h"

#define FIRST_BYTES 256 /* of a function */

/* The first address that the code at an address takes; 0 for none. */
static uint64_t address_taken_at(const struct wt_binary *binary, uint64_t address)
{
    const uint8_t *code =
        address ? wt_binary_bytes_at(binary, address, FIRST_BYTES, &(size_t){0}) : NULL;
    int64_t distance = code ? wt_first_address_taken(code, FIRST_BYTES) : 0;
    return distance ? address + (uint64_t)distance : 0;
}

/* It is in place, or else in the relocation that will put it there. */
static uint64_t pointer_at(const struct wt_binary *binary, uint64_t address)
{
    struct wt_section relocations = wt_binary_section(binary, ".rela.dyn");
    const uint8_t *bytes = wt_binary_bytes_at(binary, address, sizeof address, &(size_t){0});
    uint64_t pointer = 0;
    if (bytes)
        memcpy(&pointer, bytes, sizeof pointer);
    Elf64_Rela row;
    for (size_t at = 0; !pointer && at + sizeof row <= relocations.size; at += sizeof row) {
        memcpy(&row, relocations.bytes + at, sizeof row);
        pointer =
            row.r_offset == address && row.r_info == R_X86_64_RELATIVE ? (uint64_t)row.r_addend : 0;
    }
    return pointer;
}

size_t wt_chain_site(const struct wt_binary *binary, enum wt_sampler_member member)
{
    static const char name[] = "chain";
    uint64_t table =
        address_taken_at(binary, wt_binary_address_of(binary, "llama_sampler_chain_init"));
    uint64_t named =
        table ? address_taken_at(binary, pointer_at(binary, table + WT_SAMPLER_NAME)) : 0;
    const uint8_t *text =
        named ? wt_binary_bytes_at(binary, named, sizeof name, &(size_t){0}) : NULL;
    uint64_t function = text && !memcmp(text, name, sizeof name)
                            ? pointer_at(binary, table + member * sizeof table)
                            : 0;
    return function ? wt_binary_entry_site_at(binary, function) : 0;
}
