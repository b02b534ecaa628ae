/* llama.cpp's chain of samplers calls the exported functions once for each of its dozen members.
 * Its own functions run once a token. They have no symbols, but are in its struct llama_sampler_i.
 */
#ifndef WT_LOADER_PROBES_CHAIN_H
#define WT_LOADER_PROBES_CHAIN_H

#include "loader/probes/binary.h"

/* Members of that struct, as llama.h has it. */
enum wt_sampler_member {
    WT_SAMPLER_NAME,
    WT_SAMPLER_ACCEPT,
    WT_SAMPLER_APPLY
};

/* Where to probe the chain's function; 0 if it is not found beyond doubt. */
size_t wt_chain_site(const struct wt_binary *binary, enum wt_sampler_member member);

#endif
