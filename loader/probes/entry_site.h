/* Where to put the uprobe for a function's entry.
 *
 * The kernel emulates a probed push, jump or call. Any other instruction it single-steps, which
 * takes a second trap, and in a virtual machine costs about fifteen times as much in all. */
#ifndef WT_LOADER_ENTRY_SITE_H
#define WT_LOADER_ENTRY_SITE_H

#include <stddef.h>
#include <stdint.h>

#define WT_ENTRY_BYTES 32

/* The offset, in a function's first bytes of x86-64 code, of an emulated instruction that every
 * call reaches with its arguments and stack as they came; 0 if none is known. */
size_t wt_entry_site(const uint8_t code[WT_ENTRY_BYTES]);

#endif
