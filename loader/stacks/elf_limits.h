/* What a target's file must keep to before libdw may have it, since libdw unpacks whatever is
 * compressed, into memory and without a limit. */
#ifndef WT_LOADER_STACKS_ELF_LIMITS_H
#define WT_LOADER_STACKS_ELF_LIMITS_H

#include <libelf.h>
#include <stdbool.h>

#define WT_MAX_DEBUG_BYTES ((size_t)1 << 30)
#define WT_MAX_MINI_DEBUG_BYTES ((size_t)128 << 20)

/* Whether it is a program or a library, or the debug file of one, whose compressed sections unpack
 * to WT_MAX_DEBUG_BYTES at most. `elf` may be NULL. */
bool wt_elf_is_within_limits(Elf *elf);

/* The same for the symbols that Fedora and its kin keep in .gnu_debugdata. It unpacks them to find
 * out, so ask only when they are needed. */
bool wt_mini_debug_is_within_limits(Elf *elf);

#endif
