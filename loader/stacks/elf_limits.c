#include "loader/stacks/elf_limits.h"

#include <endian.h>
#include <glib.h>
#include <lzma.h>
#include <string.h>

#include "loader/probes/binary.h"

#define MOST_SECTIONS 65536

/* 0 for a section that is not compressed. GNU's older form begins with "ZLIB" and the size. */
static uint64_t unpacked_size(Elf_Scn *section, const GElf_Shdr *header)
{
    GElf_Chdr compressed;
    if (header->sh_flags & SHF_COMPRESSED)
        return gelf_getchdr(section, &compressed) ? compressed.ch_size : 0;
    const Elf_Data *data = elf_rawdata(section, NULL);
    uint64_t size = 0;
    if (data && data->d_buf && data->d_size >= 4 + sizeof size && !memcmp(data->d_buf, "ZLIB", 4))
        memcpy(&size, (const char *)data->d_buf + 4, sizeof size);
    return be64toh(size);
}

static bool sections_are_within_limits(Elf *elf, uint64_t allowed)
{
    size_t count;
    if (elf_getshdrnum(elf, &count) || count > MOST_SECTIONS)
        return false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        bool is_unloaded = gelf_getshdr(section, &header) &&
                           (header.sh_flags & SHF_COMPRESSED || !(header.sh_flags & SHF_ALLOC));
        uint64_t size = is_unloaded ? unpacked_size(section, &header) : 0;
        if (size > allowed)
            return false;
        allowed -= size;
    }
    return true;
}

/* An object file is refused because libdw would relocate it. dwz's is one, but has no code. */
static bool is_linked(Elf *elf)
{
    GElf_Ehdr file;
    GElf_Shdr header;
    if (!gelf_getehdr(elf, &file))
        return false;
    for (Elf_Scn *section = NULL; file.e_type == ET_REL && (section = elf_nextscn(elf, section));)
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_REL ||
            header.sh_type == SHT_RELA || header.sh_flags & SHF_EXECINSTR)
            return false;
    return file.e_type == ET_EXEC || file.e_type == ET_DYN || file.e_type == ET_REL;
}

bool wt_elf_is_within_limits(Elf *elf)
{
    return elf_kind(elf) == ELF_K_ELF && is_linked(elf) &&
           sections_are_within_limits(elf, WT_MAX_DEBUG_BYTES);
}

bool wt_mini_debug_is_within_limits(Elf *elf)
{
    struct wt_section packed = wt_binary_section(&(struct wt_binary){elf, ""}, ".gnu_debugdata");
    if (!packed.size)
        return true;
    uint64_t memory = WT_MAX_MINI_DEBUG_BYTES;
    size_t read = 0, size = 0;
    uint8_t *bytes = g_try_malloc(WT_MAX_MINI_DEBUG_BYTES); /* only what is written takes memory */
    bool fits = bytes && lzma_stream_buffer_decode(&memory, LZMA_CONCATENATED, NULL, packed.bytes,
                                                   &read, packed.size, bytes, &size,
                                                   WT_MAX_MINI_DEBUG_BYTES) == LZMA_OK;
    Elf *inner = fits ? elf_memory((char *)bytes, size) : NULL;
    fits = inner && sections_are_within_limits(inner, WT_MAX_MINI_DEBUG_BYTES);
    elf_end(inner);
    g_free(bytes);
    return fits;
}
