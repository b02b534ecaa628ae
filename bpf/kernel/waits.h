/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * A clock that runs only while a loop thread waits on a futex. A worker reads it at both ends of
 * a stretch, and so knows how much of the stretch the loop spent waiting. This needs no wake-up
 * hook, which would slow every other process on the machine.
 *
 * The clock is base + waiting * now. One word holds both, so that one atomic add changes them:
 * the number waiting in the low 8 bits, and the base, modulo 2^56, above.
 */
#ifndef WT_BPF_KERNEL_WAITS_H
#define WT_BPF_KERNEL_WAITS_H

#include <stdint.h>

/* Add this to the word when a loop begins to wait, and subtract it when it ends. */
static inline uint64_t wt_wait_step(uint64_t now_ns)
{
    return 1 - (now_ns << 8);
}

static inline uint64_t wt_wait_clock(uint64_t word, uint64_t now_ns)
{
    return (word >> 8) + (word & 0xff) * now_ns;
}

/* Two CPUs can read the word and the time in either order, so the result is kept to [0, most]. */
static inline uint64_t wt_waited_between(uint64_t from, uint64_t to, uint64_t most)
{
    uint64_t waited = (to - from) << 8;
    if ((int64_t)waited < 0)
        return 0;
    return waited >> 8 < most ? waited >> 8 : most;
}

#endif
