#include "loader/stacks/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zlib.h>

#include "loader/process/caller.h"
#include "loader/process/mappings.h"
#include "loader/stacks/module.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* A `root` of -1 is our own. */
static int open_as_target(const struct wt_file_view *view, int root, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC,
                           .resolve = RESOLVE_NO_MAGICLINKS | (root < 0 ? 0 : RESOLVE_IN_ROOT)};
    wt_use_rights_of(view->uid, view->gid);
    int fd = wt_reopen_regular(
        (int)syscall(SYS_openat2, root < 0 ? AT_FDCWD : root, path, &how, sizeof how), 0);
    wt_use_own_rights();
    return fd;
}

static bool belongs_to(int fd, Dwfl_Module *dwfl, GElf_Word crc)
{
    const unsigned char *wanted;
    const void *own;
    size_t size = 0;
    int length = dwfl_module_build_id(dwfl, &wanted, &(GElf_Addr){0});
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const unsigned char *bytes = (const unsigned char *)elf_rawfile(elf, &size);
    bool matches = length > 0 ? dwelf_elf_gnu_build_id(elf, &own) == length &&
                                    !memcmp(own, wanted, (size_t)length)
                              : bytes && crc32_z(0, bytes, size) == crc;
    elf_end(elf);
    return matches;
}

static char *path_by_build_id(Dwfl_Module *dwfl)
{
    const unsigned char *id;
    int length = dwfl_module_build_id(dwfl, &id, &(GElf_Addr){0});
    GString *path = g_string_new(DEBUG_FOLDER "/.build-id/");
    for (int i = 0; i < MIN(length, 64); i++)
        g_string_append_printf(path, i ? "%02x" : "%02x/", id[i]);
    return g_string_free(g_string_append(path, ".debug"), FALSE);
}

int wt_find_debug_file(Dwfl_Module *dwfl, void **data, const char *name, Dwarf_Addr base,
                       const char *file, const char *link, GElf_Word crc, char **found)
{
    (void)name, (void)base, (void)file, (void)found;
    struct wt_module *module = *data;
    if (!module || module->kind == WT_CODE_SYSTEM)
        return -1;
    const struct wt_file_view *view = module->view;
    if (link && !crc && strchr(link, '/')) { /* libdw asks again, for the file that dwz made */
        int fd = open_as_target(view, view->root, link);
        module->has_shared_dwarf = fd >= 0;
        return fd;
    }
    char *folder = g_path_get_dirname(module->path), *own = g_path_get_basename(module->path);
    char *leaf = link && !strchr(link, '/') ? g_strdup(link) : g_strconcat(own, ".debug", NULL);
    /* The last is looked for in our own root, for a program in a container. */
    char *paths[] = {path_by_build_id(dwfl), g_build_filename(folder, leaf, NULL),
                     g_build_filename(folder, ".debug", leaf, NULL),
                     g_build_filename(DEBUG_FOLDER, folder, leaf, NULL), path_by_build_id(dwfl)};
    int fd = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (fd < 0 && strcmp(paths[i], module->path) != 0) {
            fd = open_as_target(view, i + 1 < G_N_ELEMENTS(paths) ? view->root : -1, paths[i]);
            if (fd >= 0 && !belongs_to(fd, dwfl, crc)) {
                close(fd);
                fd = -1;
            }
        }
        g_free(paths[i]);
    }
    g_free(leaf);
    g_free(own);
    g_free(folder);
    return fd;
}
