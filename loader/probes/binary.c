#include "loader/probes/binary.h"

#include <string.h>

#include "loader/probes/code.h"
#include "loader/probes/entry_site.h"
#include "loader/probes/go.h"

#define NT_STAPSDT 3
#define MAX_SYMBOLS (1 << 22)
#define LONGEST_FUNCTION (1 << 20)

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

/* Until `is_it` returns true. */
static bool search_functions(const struct wt_binary *binary,
                             bool (*is_it)(const char *name, const void *context),
                             const void *context, GElf_Sym *symbol)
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
            if (own && is_it(own, context))
                return true;
        }
    }
    return false;
}

static bool is_named(const char *name, const void *wanted)
{
    return !strcmp(name, wanted);
}

static bool find_function(const struct wt_binary *binary, const char *name, GElf_Sym *symbol)
{
    return search_functions(binary, is_named, name, symbol);
}

struct listing {
    wt_function_visitor *visit;
    void *context;
};

static bool list(const char *name, const void *context)
{
    const struct listing *listing = context;
    listing->visit(name, false, listing->context);
    return false;
}

void wt_binary_each_function(const struct wt_binary *binary, wt_function_visitor *visit,
                             void *context)
{
    struct wt_go_table table = wt_go_table_of(binary->elf);
    struct wt_go_function function;
    for (uint64_t i = 0; i < table.count; i++)
        if (wt_go_function_at(&table, i, &function))
            visit(function.name, true, context);
    search_functions(binary, list, &(struct listing){visit, context}, &(GElf_Sym){0});
}

struct wt_section wt_binary_section(const struct wt_binary *binary, const char *name)
{
    size_t names;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; !elf_getshdrstrndx(binary->elf, &names) &&
                                  (section = elf_nextscn(binary->elf, section));) {
        const char *own =
            gelf_getshdr(section, &header) ? elf_strptr(binary->elf, names, header.sh_name) : NULL;
        const Elf_Data *data = own && !strcmp(own, name) ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf)
            return (struct wt_section){data->d_buf, data->d_size, header.sh_addr, header.sh_offset};
    }
    return (struct wt_section){0};
}

bool wt_binary_has_function(const struct wt_binary *binary, const char *name)
{
    return find_function(binary, name, &(GElf_Sym){0});
}

const uint8_t *wt_binary_bytes_at(const struct wt_binary *binary, uint64_t address, uint64_t size,
                                  size_t *offset)
{
    GElf_Phdr segment;
    size_t file_size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(binary->elf, &file_size);
    for (int i = 0; file && gelf_getphdr(binary->elf, i, &segment); i++) {
        *offset = address - segment.p_vaddr + segment.p_offset;
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return *offset < file_size && size <= file_size - *offset ? file + *offset : NULL;
    }
    return NULL;
}

uint64_t wt_binary_address_of(const struct wt_binary *binary, const char *name)
{
    GElf_Sym symbol;
    return find_function(binary, name, &symbol) ? symbol.st_value : 0;
}

size_t wt_binary_entry_site_at(const struct wt_binary *binary, uint64_t address)
{
    size_t offset;
    const uint8_t *code =
        address ? wt_binary_bytes_at(binary, address, WT_ENTRY_BYTES, &offset) : NULL;
    return code ? offset + (OUR_MACHINE == EM_X86_64 ? wt_entry_site(code) : 0) : 0;
}

size_t wt_binary_entry_site(const struct wt_binary *binary, const char *name)
{
    return wt_binary_entry_site_at(binary, wt_binary_address_of(binary, name));
}

size_t wt_binary_return_sites(const struct wt_binary *binary, const char *name, bool wants_result,
                              size_t *sites, size_t most)
{
    GElf_Sym symbol;
    size_t offset;
    const uint8_t *code = find_function(binary, name, &symbol) && symbol.st_size <= LONGEST_FUNCTION
                              ? wt_binary_bytes_at(binary, symbol.st_value, symbol.st_size, &offset)
                              : NULL;
    size_t count = code ? wt_find_returns(code, symbol.st_size, sites, most) : 0;
    for (size_t i = 0; i < count; i++)
        sites[i] =
            offset + (wants_result ? sites[i] : wt_branch_before(code, symbol.st_size, sites[i]));
    return count;
}

size_t wt_binary_go_site(const struct wt_binary *binary, const char *name)
{
    struct wt_go_table table = wt_go_table_of(binary->elf);
    struct wt_go_function function;
    size_t offset;
    for (uint64_t i = 0; OUR_MACHINE == EM_X86_64 && i < table.count; i++) {
        if (!wt_go_function_at(&table, i, &function) || strcmp(function.name, name) != 0)
            continue;
        const uint8_t *code = wt_binary_bytes_at(binary, function.address, function.size, &offset);
        return code ? offset + wt_past_stack_check(code, function.size) : 0;
    }
    return 0;
}
