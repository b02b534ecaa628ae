/* The source for programs built with the SDK, and for the Vulkan layer, which is one. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loader/probes/source.h"
#include "sdk.skel.h"

/* The probes that the tracer uses, in the order of attaching. `loop_state` is first because it
 * fires when one of the others turns tracing on. Each has a program of its name. */
static const char *const probe_names[] = {"loop_state",   "compile_end", "request_begin",
                                          "window_batch", "frame_zones", "window_end",
                                          "frame_end"};
enum {
    LOOP_STATE,
    COMPILE_END,
    REQUEST_BEGIN,
    WINDOW_BATCH,
    FRAME_ZONES,
    WINDOW_END,
    FRAME_END,
    N_PROBES
};

static void note_probe(const char *name, void *context)
{
    struct wt_probes *probes = context;
    for (unsigned i = 0; i < N_PROBES; i++)
        probes->details |= (unsigned)!strcmp(name, probe_names[i]) << i;
    if (!strncmp(name, "abi_v", strlen("abi_v")) &&
        (!probes->probe_abi || probes->probe_abi == WTRACE_ABI))
        probes->probe_abi = (uint32_t)strtoul(name + strlen("abi_v"), NULL, 10);
}

static void examine(const struct wt_binary *binary, const struct wt_options *options,
                    struct wt_probes *probes)
{
    (void)options;
    if (!wt_binary_each_probe(binary, note_probe, probes)) {
        snprintf(probes->refusal, sizeof probes->refusal,
                 "has more than the limit of %d MiB of ELF notes", WT_MAX_NOTE_BYTES >> 20);
        return;
    }
    if (probes->probe_abi != WTRACE_ABI && (probes->probe_abi || probes->details)) {
        snprintf(probes->refusal, sizeof probes->refusal,
                 "has probe ABI %u, and this tracer knows %d; %s", probes->probe_abi, WTRACE_ABI,
                 probes->probe_abi > WTRACE_ABI ? "upgrade wtrace" : "rebuild it with our SDK");
        return;
    }
    bool windows = probes->details >> WINDOW_END & 1, frames = probes->details >> FRAME_END & 1;
    probes->kinds =
        (windows ? WT_KIND_BIT(WT_TRACE_WINDOWS) : 0) | (frames ? WT_KIND_BIT(WT_TRACE_ROWS) : 0);
    probes->passive = strstr(binary->path, "/libVkLayer_wtrace") != NULL;
    probes->name = probes->passive ? "vulkan-layer" : "sdk";
    probes->how = probes->passive ? "the Vulkan layer" : "wtrace probes";
}

static int load(void **state, const struct wt_programs *programs, struct wt_outlet outlet)
{
    (void)outlet;
    struct sdk_bpf *bpf = *state = sdk_bpf__open();
    return bpf ? wt_programs_load(programs, bpf->obj) : -errno;
}

static int attach(void *state, const struct wt_attachment *attachment)
{
    const struct sdk_bpf *bpf = state;
    int error = 0;
    for (unsigned i = 0; i < N_PROBES && !error; i++)
        if (attachment->probes->details >> i & 1)
            error = wt_links_attach_usdt(
                attachment->links, bpf_object__find_program_by_name(bpf->obj, probe_names[i]),
                attachment->thread, attachment->path, probe_names[i], attachment->cookie);
    return error;
}

static void unload(void *state)
{
    sdk_bpf__destroy(state);
}

static const struct wt_source sdk = {
    .rank = WT_RANK_SDK, .examine = examine, .load = load, .attach = attach, .unload = unload};
WT_SOURCE(sdk);
