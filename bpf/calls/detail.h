/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * What a probed function means, in its cookie. */
#ifndef WT_BPF_CALLS_DETAIL_H
#define WT_BPF_CALLS_DETAIL_H

enum wt_call_detail {
    WT_CALL_SWAP = 1, /* ends a frame */
    WT_CALL_TICK,     /* the same, for the function of --loop */
    WT_CALL_COMPILE,
    WT_CALL_LINK,
    WT_CALL_FINISH,
    WT_CALL_WAIT
};

/* Past this rate of the rest, but for a burst, a message asks the loader to take them away. */
#define WT_MOST_CALLS_A_SECOND 5000
#define WT_BURST_OF_CALLS 2500

#endif
