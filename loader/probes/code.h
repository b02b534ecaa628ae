/* Places in a function's machine code at which to probe. On arm64 only returns are found. */
#ifndef WT_LOADER_PROBES_CODE_H
#define WT_LOADER_PROBES_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Fills in the offsets of up to `most` return instructions, and returns how many. A probe there
 * sees the result, and unlike a return probe leaves the stack alone. */
size_t wt_find_returns(const uint8_t *code, size_t size, size_t *offsets, size_t most);

/* The offset just past a Go function's check of its stack, which may start it again; 0 if it has
 * none. The arguments and the stack are there as they came. */
size_t wt_past_stack_check(const uint8_t *code, size_t size);

/* The offset of a branch that comes after the function's work and on every way to that return, or
 * else `return_at`. The kernel emulates a branch, and has to single-step a return. */
size_t wt_branch_before(const uint8_t *code, size_t size, size_t return_at);

/* How far from the function's start the first address lies that it takes; 0 for none. */
int64_t wt_first_address_taken(const uint8_t *code, size_t size);

#endif
