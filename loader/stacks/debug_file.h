/* Finds a binary's separate debug files, by its build id or its debug link. The target chooses
 * both, so they are opened inside the target's root and with its rights. Never the network. */
#ifndef WT_LOADER_STACKS_DEBUG_FILE_H
#define WT_LOADER_STACKS_DEBUG_FILE_H

#include <elfutils/libdwfl.h>

/* For Dwfl_Callbacks. The module's user data is its struct wt_module. */
int wt_find_debug_file(Dwfl_Module *dwfl, void **data, const char *name, Dwarf_Addr base,
                       const char *file, const char *link, GElf_Word crc, char **found);

struct wt_module;

/* The module's DWARF, joined to the file that dwz moved its shared parts to. NULL if it has none,
 * or that file is missing: libdw would then open the path by itself, as root. */
Dwarf *wt_open_dwarf(struct wt_module *module, Dwarf_Addr *bias);

#endif
