#include "loader/probes/binary.h"

#include <string.h>

#include "loader/probes/entry_site.h"

#define NT_STAPSDT 3
#define MAX_SYMBOLS (1 << 22)

#ifdef __aarch64__
#define OUR_MACHINE EM_AARCH64
#else
#define OUR_MACHINE EM_X86_64
#endif

struct wt_binary wt_binary_open(int fd, const char *path)
{
    elf_version(EV_CURRENT);
    struct wt_binary binary = {elf_begin(fd, ELF_C_READ_MMAP, NULL), path};
    if (elf_kind(binary.elf) != ELF_K_ELF)
        wt_binary_close(&binary);
    return binary;
}

void wt_binary_close(struct wt_binary *binary)
{
    elf_end(binary->elf);
    binary->elf = NULL;
}

bool wt_binary_is_native(const struct wt_binary *binary)
{
    GElf_Ehdr header;
    return gelf_getehdr(binary->elf, &header) && header.e_machine == OUR_MACHINE &&
           header.e_ident[EI_CLASS] == ELFCLASS64;
}

static uint64_t start_of_code(const struct wt_binary *binary)
{
    uint64_t start = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            header.sh_addr < start)
            start = header.sh_addr;
    return start;
}

/* A note holds three addresses, then the provider, the name and the arguments as strings. */
static const char *probe_name(const char *note, size_t size, size_t address_size, uint64_t code)
{
    static const char provider[] = "wtrace";
    size_t name = 3 * address_size + sizeof provider;
    if (size <= name || memcmp(note + 3 * address_size, provider, sizeof provider) != 0)
        return NULL;
    /* lld keeps the note of a function that it drops, as if the function began at address 0. */
    uint64_t address = 0;
    memcpy(&address, note, address_size);
    if (address < code)
        return NULL;
    return memchr(note + name, '\0', size - name) ? note + name : NULL;
}

bool wt_binary_each_probe(const struct wt_binary *binary,
                          void (*visit)(const char *name, void *context), void *context)
{
    size_t address_size = gelf_getclass(binary->elf) == ELFCLASS64 ? 8 : 4;
    uint64_t allowed = WT_MAX_NOTE_BYTES, code = start_of_code(binary);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE)
            continue;
        if (header.sh_size > allowed)
            return false;
        allowed -= header.sh_size;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Nhdr note;
        for (size_t at = 0, owner, body;
             data && (at = gelf_getnote(data, at, &note, &owner, &body));) {
            const char *name =
                probe_name((char *)data->d_buf + body, note.n_descsz, address_size, code);
            if (note.n_type == NT_STAPSDT && name)
                visit(name, context);
        }
    }
    return true;
}

static bool find_function(const struct wt_binary *binary, const char *name, GElf_Sym *symbol)
{
    int allowed = MAX_SYMBOLS;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB) ||
            header.sh_size > MAX_SYMBOLS * sizeof(GElf_Sym))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; data && allowed > 0 && gelf_getsym(data, i, symbol); i++, allowed--) {
            if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
                continue;
            const char *own = elf_strptr(binary->elf, header.sh_link, symbol->st_name);
            if (own && !strcmp(own, name))
                return true;
        }
    }
    return false;
}

bool wt_binary_has_function(const struct wt_binary *binary, const char *name)
{
    return find_function(binary, name, &(GElf_Sym){0});
}

size_t wt_binary_entry_site(const struct wt_binary *binary, const char *name)
{
    GElf_Sym symbol;
    GElf_Shdr section;
    if (!find_function(binary, name, &symbol) ||
        !gelf_getshdr(elf_getscn(binary->elf, symbol.st_shndx), &section))
        return 0;
    size_t offset = symbol.st_value - section.sh_addr + section.sh_offset;
    const Elf_Data *code =
        elf_getdata_rawchunk(binary->elf, (int64_t)offset, WT_ENTRY_BYTES, ELF_T_BYTE);
    if (!code)
        return 0;
    return offset + (OUR_MACHINE == EM_X86_64 ? wt_entry_site(code->d_buf) : 0);
}
