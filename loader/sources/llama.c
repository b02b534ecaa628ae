/* The source for an unmodified llama.cpp, in libllama.so or linked in. */
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "format/window.h"
#include "llama.skel.h"
#include "loader/message.h"
#include "loader/probes/source.h"

/* Every function that fetches an output calls this one; llama_synchronize() is but one of them. */
#define INNER_SYNCHRONIZE "_ZN13llama_context11synchronizeEv"

/* llama_decode is last, so that the first window is seen whole. llama_memory_clear came in June
 * 2025, so it also vouches for the layout of llama_batch, which changed in October 2024. */
static const struct {
    const char *function, *program;
} hooks[] = {
    {"llama_synchronize", "on_synchronize"},
    {"llama_sampler_apply", "on_sampler_apply"},
    {"llama_sampler_accept", "on_sampler_accept"},
    {"llama_memory_clear", "on_memory_clear"},
    {"llama_free", "on_free"},
    {"llama_decode", "on_decode"},
};
#define N_HOOKS (sizeof hooks / sizeof *hooks)

static void examine(const struct wt_binary *binary, const struct wt_options *options,
                    struct wt_probes *probes)
{
    (void)options;
    if (!wt_binary_has_function(binary, "llama_decode"))
        return;
    for (size_t i = 0; i < N_HOOKS; i++)
        if (!wt_binary_has_function(binary, hooks[i].function)) {
            snprintf(probes->refusal, sizeof probes->refusal,
                     "is a llama.cpp without %s, whose batches we might misread; use a build from "
                     "July 2025 or later",
                     hooks[i].function);
            return;
        }
    *probes = (struct wt_probes){
        .kinds = WT_KIND_BIT(WT_TRACE_WINDOWS),
        .name = "llama.cpp",
        .how = "llama.cpp's API",
        .unknown_fields =
            (2 * WT_POS_BIT - 1) & ~(WT_PHASE_BIT(WTRACE_RUN) | WT_PHASE_BIT(WTRACE_COMMIT)),
    };
}

static int load(void **state, const struct wt_programs *programs)
{
    struct llama_bpf *bpf = *state = llama_bpf__open();
    return bpf ? wt_programs_load(programs, bpf->obj) : -errno;
}

static int attach(void *state, const struct wt_attachment *attachment)
{
    const struct llama_bpf *bpf = state;
    int error = 0;
    struct wt_binary binary = wt_binary_open(attachment->fd, attachment->path);
    for (size_t i = 0; i < N_HOOKS && !error; i++) {
        struct bpf_program *program = bpf_object__find_program_by_name(bpf->obj, hooks[i].program);
        bool inner = program == bpf->progs.on_synchronize &&
                     wt_binary_has_function(&binary, INNER_SYNCHRONIZE);
        error = wt_attach_uprobe(
            attachment, program,
            wt_binary_entry_site(&binary, inner ? INNER_SYNCHRONIZE : hooks[i].function));
    }
    wt_binary_close(&binary);
    return error;
}

static void tick(void *state, bool ending)
{
    const struct llama_bpf *bpf = state;
    for (uint64_t slot = 0; slot < bpf_map__max_entries(bpf->maps.llama_contexts); slot++) {
        uint64_t arguments[] = {slot, ending};
        LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = sizeof arguments);
        bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.close_if_idle), &run);
    }
    uint32_t zero = 0;
    uint64_t unreadable = 0;
    bpf_map_lookup_elem(bpf_map__fd(bpf->maps.llama_unreadable), &zero, &unreadable);
    if (ending && unreadable)
        wt_inform("%llu batches were not laid out as llama.h says, and count as lost; this "
                  "llama.cpp may be newer than the tracer",
                  (unsigned long long)unreadable);
}

static void unload(void *state)
{
    llama_bpf__destroy(state);
}

static const struct wt_source llama = {.rank = WT_RANK_ADAPTER,
                                       .examine = examine,
                                       .load = load,
                                       .attach = attach,
                                       .tick = tick,
                                       .unload = unload};
WT_SOURCE(llama);
