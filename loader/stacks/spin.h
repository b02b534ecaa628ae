/* Tells a spin from work by the machine code. The kernel sees both as time on the CPU. */
#ifndef WT_LOADER_STACKS_SPIN_H
#define WT_LOADER_STACKS_SPIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the instruction at `at` is in a short loop that has a pause in it, or that does nothing
 * but look at the same memory again. */
bool wt_is_spin_loop(const uint8_t *code, size_t size, size_t at);

#endif
