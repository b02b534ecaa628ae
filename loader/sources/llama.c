/* The source for an unmodified llama.cpp, in libllama.so or linked in, and for Ollama. */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>

#include "llama.skel.h"
#include "loader/llama/adapter.h"
#include "loader/llama/hooks.h"
#include "loader/message.h"

#define MOST_RETURNS 16
#define OLLAMAS_RUNNER "github.com/ollama/ollama/llama._Cfunc_llama_decode"

struct state {
    struct llama_bpf *bpf;
    struct wt_llama_adapter adapter;
    uint64_t lost[WT_MAX_PROCESSES]; /* as last passed on */
};

static void examine(const struct wt_binary *binary, const struct wt_options *options,
                    struct wt_probes *probes)
{
    (void)options;
    bool is_ollama = wt_binary_go_site(binary, OLLAMAS_RUNNER);
    if (!is_ollama && !wt_binary_has_function(binary, "llama_decode"))
        return;
    for (const struct wt_llama_hook *hook = wt_llama_hooks;
         !is_ollama && hook < wt_llama_hooks + wt_n_llama_hooks; hook++)
        if (hook->is_required && !wt_binary_has_function(binary, hook->function)) {
            snprintf(probes->refusal, sizeof probes->refusal,
                     "is a llama.cpp without %s, whose batches we might misread; use a build from "
                     "July 2025 or later",
                     hook->function);
            return;
        }
    *probes = (struct wt_probes){
        .kinds = WT_KIND_BIT(WT_TRACE_WINDOWS),
        .name = is_ollama ? "ollama" : "llama.cpp",
        .how = is_ollama ? "Ollama's runners" : "llama.cpp's API",
        .details = is_ollama,
        .unknown_fields =
            (WT_POS_BIT - 1) &
            ~(WT_PHASE_BIT(WTRACE_RUN) | WT_PHASE_BIT(WTRACE_COMMIT) | WT_PHASE_BIT(WTRACE_DRAFT)),
    };
}

static int load(void **made, const struct wt_programs *programs, struct wt_outlet outlet)
{
    struct state *state = *made = g_new0(struct state, 1);
    wt_llama_adapter_init(&state->adapter, programs->capture, outlet);
    state->bpf = llama_bpf__open();
    return state->bpf ? wt_programs_load(programs, state->bpf->obj) : -errno;
}

/* Returns how many. A function that this build lacks has none. */
static size_t find_sites(const struct wt_binary *binary, const struct wt_llama_hook *hook,
                         size_t sites[static MOST_RETURNS])
{
    if (hook->unless && wt_binary_has_function(binary, hook->unless))
        return 0;
    if (hook->detail & WT_LLAMA_RETURN)
        return wt_binary_return_sites(binary, hook->function, hook->kind != WT_LLAMA_RETURNED,
                                      sites, MOST_RETURNS);
    if (hook->in_chain && (sites[0] = wt_chain_site(binary, hook->in_chain)))
        return 1;
    sites[0] =
        (wt_hook_is_go(hook) ? wt_binary_go_site : wt_binary_entry_site)(binary, hook->function);
    return sites[0] != 0;
}

static int attach(void *context, const struct wt_attachment *attachment)
{
    struct state *state = context;
    struct wt_llama_process *process =
        &state->adapter.processes[WT_COOKIE_PROCESS(attachment->cookie)];
    struct wt_binary binary = wt_binary_open(attachment->fd, attachment->path);
    int error = 0;
    /* A router's children come and go, and their requests are numbered as one series. */
    wt_llama_join(&state->adapter, WT_COOKIE_PROCESS(attachment->cookie),
                  wt_watches_many(attachment->options) ? attachment->unit : "");
    process->pid = (uint32_t)attachment->pid;
    process->born_ns = attachment->born_ns;
    for (uint16_t row = 0; row < wt_n_llama_hooks && !error; row++) {
        const struct wt_llama_hook *hook = &wt_llama_hooks[row];
        size_t sites[MOST_RETURNS], count = wt_hook_is_go(hook) == attachment->probes->details
                                                ? find_sites(&binary, hook, sites)
                                                : 0;
        for (size_t i = 0; i < count && !error; i++)
            error =
                wt_attach_uprobe(attachment,
                                 bpf_object__find_program_by_name(
                                     state->bpf->obj, hook->program ? hook->program : "on_call"),
                                 sites[i], hook->detail | row);
    }
    wt_binary_close(&binary);
    return error;
}

static void take(void *context, const struct wt_adapter_message *message)
{
    struct state *state = context;
    if (message->detail & WT_LLAMA_TOKENS) {
        wt_llama_take_tokens(&state->adapter, (const void *)message);
        return;
    }
    struct wt_llama_event event = wt_llama_event_of((const void *)message);
    wt_llama_take_event(&state->adapter, message->cookie, &event);
}

static void tick(void *context, uint64_t now_ns, bool ending)
{
    struct state *state = context;
    for (uint32_t process = 0; process < WT_MAX_PROCESSES; process++) {
        uint64_t lost = state->lost[process];
        if (state->adapter.processes[process].pid)
            bpf_map_lookup_elem(bpf_map__fd(state->bpf->maps.llama_lost), &process, &lost);
        if (lost > state->lost[process])
            wt_llama_count_lost(&state->adapter, process, lost - state->lost[process]);
        state->lost[process] = lost;
    }
    wt_llama_tick(&state->adapter, now_ns, ending);
    if (ending && state->adapter.unreadable)
        wt_inform("%llu batches were not laid out as llama.h says, and count as lost; this "
                  "llama.cpp may be newer than the tracer",
                  (unsigned long long)state->adapter.unreadable);
}

static void forget(void *state, uint32_t process)
{
    wt_llama_forget(&((struct state *)state)->adapter, process);
}

static void unload(void *context)
{
    struct state *state = context;
    llama_bpf__destroy(state->bpf);
    wt_llama_adapter_free(&state->adapter);
    g_free(state);
}

static const struct wt_source llama = {.rank = WT_RANK_ADAPTER,
                                       .examine = examine,
                                       .load = load,
                                       .attach = attach,
                                       .tick = tick,
                                       .take = take,
                                       .forget = forget,
                                       .unload = unload};
WT_SOURCE(llama);
