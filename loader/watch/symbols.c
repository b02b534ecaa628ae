#include "loader/watch/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "loader/process/mappings.h"
#include "loader/say.h"
#include "reader/text.h"

#define LONGEST_MANGLED 512 /* demangling can take time and memory far beyond a name's length */

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* A separate debug file is named by the target, in a file system that need not be ours. */
static int no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                         const char *file, const char *link, GElf_Word crc, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc,
        (void)found;
    return -1;
}

static enum wt_code_kind kind_of_library(const char *name)
{
    static const struct {
        const char *prefix;
        enum wt_code_kind kind;
    } known[] = {
        {"[vdso]", WT_CODE_SYSTEM},
        {"libc.so", WT_CODE_SYSTEM},
        {"libpthread.so", WT_CODE_SYSTEM},
        {"libcuda.so", WT_CODE_GPU_DRIVER},
        {"libamdhip64.so", WT_CODE_GPU_DRIVER},
        {"libhsa-runtime64.so", WT_CODE_GPU_DRIVER},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (!strncmp(name, known[i].prefix, strlen(known[i].prefix)))
            return known[i].kind;
    return WT_CODE_OTHER;
}

static void hash_mapping(const struct wt_mapping *mapping, void *layout)
{
    if (mapping->executable)
        *(uint64_t *)layout = *(uint64_t *)layout * 1000003 + (mapping->start ^ mapping->ino);
}

/* The vdso is no file, but ours is the same as the target's. */
static int copy_own_vdso(void)
{
    const Elf64_Ehdr *vdso = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int fd = vdso ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (fd >= 0 && write(fd, vdso, vdso->e_shoff + vdso->e_shnum * sizeof(Elf64_Shdr)) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

static void report_mapping(const struct wt_mapping *mapping, void *context)
{
    struct wt_symbols *symbols = context;
    if (!mapping->executable)
        return;
    int fd = mapping->ino ? wt_mapping_open(mapping) : copy_own_vdso();
    if (fd < 0)
        return;
    const char *name = basename(mapping->path);
    symbols->has_gpu_driver |= kind_of_library(name) == WT_CODE_GPU_DRIVER;
    if (!dwfl_report_elf(symbols->dwfl, name, name, fd, mapping->base, false))
        close(fd);
}

bool wt_symbols_update(struct wt_symbols *symbols, pid_t thread)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = no_debug_file};
    uint64_t layout = 0;
    wt_each_mapping(thread, hash_mapping, &layout);
    if (!layout || layout == symbols->layout)
        return false;
    wt_symbols_free(symbols);
    symbols->layout = layout;
    symbols->dwfl = wt_need(dwfl_begin(&callbacks));
    wt_each_mapping(thread, report_mapping, symbols);
    dwfl_report_end(symbols->dwfl, NULL, NULL);
    return true;
}

void wt_symbols_free(struct wt_symbols *symbols)
{
    dwfl_end(symbols->dwfl);
    for (size_t i = 0; i < WT_NAME_SLOTS; i++)
        free(symbols->names[i].name);
    memset(symbols, 0, sizeof *symbols);
}

/* The module's name and where it starts, if `address` is inside one. */
static Dwfl_Module *module_at(const struct wt_symbols *symbols, uint64_t address,
                              const char **library, Dwarf_Addr *start)
{
    Dwarf_Addr end = 0;
    Dwfl_Module *module = dwfl_addrmodule(symbols->dwfl, address);
    *library = dwfl_module_info(module, NULL, start, &end, NULL, NULL, NULL, NULL);
    return module && address >= *start && address < end ? module : NULL;
}

static char *look_up(const struct wt_symbols *symbols, uint64_t address)
{
    const char *library;
    Dwarf_Addr start = 0;
    Dwfl_Module *module = module_at(symbols, address, &library, &start);
    if (!module)
        return strdup("[generated code]");
    char raw[256], line[256], *demangled = NULL;
    const char *function = dwfl_module_addrname(module, address);
    if (function && !strncmp(function, "_Z", 2) && strlen(function) <= LONGEST_MANGLED)
        demangled = __cxa_demangle(function, NULL, NULL, &(int){0});
    if (function)
        snprintf(raw, sizeof raw, "%.120s (%.64s)", demangled ? demangled : function, library);
    else
        snprintf(raw, sizeof raw, "0x%" PRIx64 " (%.64s)", address - start, library);
    free(demangled);
    return strdup(wt_printable(line, sizeof line, raw, sizeof raw));
}

const char *wt_symbols_name(struct wt_symbols *symbols, uint64_t address)
{
    struct wt_name_slot *slot = &symbols->names[(address ^ address >> 12) % WT_NAME_SLOTS];
    if (!slot->name || slot->address != address) {
        free(slot->name);
        *slot = (struct wt_name_slot){address, wt_need(look_up(symbols, address))};
    }
    return slot->name;
}

enum wt_code_kind wt_symbols_kind(const struct wt_symbols *symbols, uint64_t address)
{
    const char *library;
    Dwarf_Addr start = 0;
    return module_at(symbols, address, &library, &start) ? kind_of_library(library) : WT_CODE_OTHER;
}
