/* The functions of llama.cpp and of Ollama that are probed, and what a call of each means. */
#ifndef WT_LOADER_LLAMA_HOOKS_H
#define WT_LOADER_LLAMA_HOOKS_H

#include <stddef.h>

#include "loader/llama/events.h"
#include "loader/probes/chain.h"

struct wt_llama_hook {
    const char *function;
    enum wt_llama_kind kind;
    uint16_t detail;      /* enum wt_llama_detail */
    uint8_t handle, a, b; /* the offset of each among the call's arguments */
    bool is_required;
    enum wt_sampler_member in_chain; /* probed in its place where that is found; or 0 */
    const char *program;             /* NULL for on_call */
    const char *unless;              /* a function that is probed in its place, if there is one */
};

/* In the order of attaching, which has the decodes last so that the first window is seen whole. */
extern const struct wt_llama_hook wt_llama_hooks[];
extern const size_t wt_n_llama_hooks;

static inline bool wt_hook_is_go(const struct wt_llama_hook *hook)
{
    return hook->detail & (WT_LLAMA_GO | WT_LLAMA_STACK);
}

struct wt_llama_event wt_llama_event_of(const struct wt_llama_call *call);

#endif
