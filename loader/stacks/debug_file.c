#include "loader/stacks/debug_file.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "loader/stacks/elf_limits.h"
#include "loader/stacks/module.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define LONGEST_BUILD_ID 64

/* What tells the right file from any other. The checksum counts only without a build id. */
struct identity {
    const void *build_id;
    ssize_t length;
    GElf_Word crc;
};

static bool has_identity(Elf *elf, struct identity wanted)
{
    const void *own;
    if (wanted.length > 0)
        return dwelf_elf_gnu_build_id(elf, &own) == wanted.length &&
               !memcmp(own, wanted.build_id, (size_t)wanted.length);
    size_t size = 0;
    const unsigned char *bytes = (const unsigned char *)elf_rawfile(elf, &size);
    return bytes && size <= WT_MAX_DEBUG_BYTES && crc32_z(0, bytes, size) == wanted.crc;
}

static int open_if_it_is(const struct wt_module *module, const char *path, struct identity wanted)
{
    int fd = strcmp(path, module->path) != 0 ? wt_file_view_open(module->view, path) : -1;
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_it = wt_elf_is_within_limits(elf) && has_identity(elf, wanted);
    elf_end(elf);
    if (fd >= 0 && !is_it)
        close(fd);
    return is_it ? fd : -1;
}

/* Takes the paths, which end in NULL. `found` gets the one that was opened. */
static int open_first(const struct wt_module *module, char **paths, struct identity wanted,
                      char **found)
{
    int fd = -1;
    for (; *paths; paths++) {
        if (fd < 0 && (fd = open_if_it_is(module, *paths, wanted)) >= 0 && found)
            *found = g_strdup(*paths);
        g_free(*paths);
    }
    return fd;
}

static char *path_by_build_id(struct identity identity)
{
    GString *path = g_string_new(DEBUG_FOLDER "/.build-id/");
    for (ssize_t i = 0; i < MIN(identity.length, LONGEST_BUILD_ID); i++)
        g_string_append_printf(path, i ? "%02x" : "%02x/", ((const uint8_t *)identity.build_id)[i]);
    return g_string_free(g_string_append(path, ".debug"), FALSE);
}

int wt_find_debug_file(Dwfl_Module *dwfl, void **data, const char *name, Dwarf_Addr base,
                       const char *file, const char *link, GElf_Word crc, char **found)
{
    (void)name, (void)base, (void)file, (void)found;
    struct wt_module *module = *data;
    Dwarf_Addr bias;
    /* Once it has the DWARF, libdw asks again for dwz's file. That is wt_open_dwarf()'s job. */
    if (!module || module->kind == WT_CODE_SYSTEM ||
        (dwfl_module_info(dwfl, NULL, NULL, NULL, &bias, NULL, NULL, NULL), bias != (Dwarf_Addr)-1))
        return -1;
    const unsigned char *id = NULL;
    int length = dwfl_module_build_id(dwfl, &id, &(GElf_Addr){0});
    struct identity wanted = {id, length, crc};
    char *folder = g_path_get_dirname(module->path), *own = g_path_get_basename(module->path);
    char *leaf = link && !strchr(link, '/') ? g_strdup(link) : g_strconcat(own, ".debug", NULL);
    char *paths[] = {path_by_build_id(wanted), g_build_filename(folder, leaf, NULL),
                     g_build_filename(folder, ".debug", leaf, NULL),
                     g_build_filename(DEBUG_FOLDER, folder, leaf, NULL), NULL};
    g_clear_pointer(&module->debug_path, g_free);
    int fd = open_first(module, paths, wanted, &module->debug_path);
    g_free(leaf);
    g_free(own);
    g_free(folder);
    return fd;
}

static bool names_shared_file(Dwarf *dwarf, const char **path, struct identity *identity)
{
    identity->length = dwelf_dwarf_gnu_debugaltlink(dwarf, path, &identity->build_id);
    return identity->length > 0;
}

/* A relative path starts from the file that holds it. */
static int open_shared_file(const struct wt_module *module, const char *path,
                            struct identity wanted)
{
    char *folder = g_path_get_dirname(module->debug_path ? module->debug_path : module->path);
    char *paths[] = {g_build_filename(*path == '/' ? "/" : folder, path, NULL),
                     path_by_build_id(wanted), NULL};
    g_free(folder);
    return open_first(module, paths, wanted, NULL);
}

Dwarf *wt_open_dwarf(struct wt_module *module, Dwarf_Addr *bias)
{
    Dwarf *dwarf = module->kind == WT_CODE_SYSTEM ? NULL : dwfl_module_getdwarf(module->dwfl, bias);
    const char *path;
    struct identity wanted = {0};
    if (!dwarf || !names_shared_file(dwarf, &path, &wanted))
        return dwarf;
    int fd = open_shared_file(module, path, wanted);
    if (fd < 0)
        return NULL;
    module->shared_dwarf = dwarf_begin(fd, DWARF_C_READ);
    /* It is mapped, so it needs its descriptor no longer. */
    elf_cntl(dwarf_getelf(module->shared_dwarf), ELF_C_FDDONE);
    close(fd);
    if (!module->shared_dwarf || names_shared_file(module->shared_dwarf, &path, &wanted))
        return NULL;
    dwarf_setalt(dwarf, module->shared_dwarf);
    return dwarf;
}
