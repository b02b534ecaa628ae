/* The source for programs built with the SDK, and for the Vulkan layer, which is one. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loader/probes/source.h"
#include "sdk.skel.h"

/* The probes that the tracer uses, in the order of attaching. `loop_state` is first because it
 * fires when one of the others turns tracing on. Each has a program of its name. */
static const char *const probes[] = {"loop_state", "compile_end", "window_end", "frame_end"};
enum {
    LOOP_STATE,
    COMPILE_END,
    WINDOW_END,
    FRAME_END,
    N_PROBES
};

static void note_probe(const char *name, void *context)
{
    struct wt_offer *offer = context;
    for (unsigned i = 0; i < N_PROBES; i++)
        offer->details |= (unsigned)!strcmp(name, probes[i]) << i;
    if (!strncmp(name, "abi_v", strlen("abi_v")) &&
        (!offer->probe_abi || offer->probe_abi == WTRACE_ABI))
        offer->probe_abi = (uint32_t)strtoul(name + strlen("abi_v"), NULL, 10);
}

static void examine(const struct wt_binary *binary, struct wt_offer *offer)
{
    if (!wt_binary_each_probe(binary, note_probe, offer)) {
        snprintf(offer->refusal, sizeof offer->refusal,
                 "has more than the limit of %d MiB of ELF notes", WT_MAX_NOTE_BYTES >> 20);
        return;
    }
    if (offer->probe_abi != WTRACE_ABI && (offer->probe_abi || offer->details)) {
        snprintf(offer->refusal, sizeof offer->refusal,
                 "has probe ABI %u, and this tracer knows %d; %s", offer->probe_abi, WTRACE_ABI,
                 offer->probe_abi > WTRACE_ABI ? "upgrade wtrace" : "rebuild it with our SDK");
        return;
    }
    bool windows = offer->details >> WINDOW_END & 1, frames = offer->details >> FRAME_END & 1;
    offer->kinds =
        (windows ? WT_KIND_BIT(WT_TRACE_WINDOWS) : 0) | (frames ? WT_KIND_BIT(WT_TRACE_ROWS) : 0);
    offer->passive = strstr(binary->path, "/libVkLayer_wtrace") != NULL;
    offer->name = offer->passive ? "vulkan-layer" : "sdk";
    offer->how = offer->passive ? "the Vulkan layer" : "wtrace probes";
}

static struct bpf_program *program_of(const struct wt_attachment *attachment, unsigned probe)
{
    const struct sdk_bpf *bpf = attachment->state;
    return bpf_object__find_program_by_name(bpf->obj, probes[probe]);
}

static int load(struct wt_attachment *attachment)
{
    struct sdk_bpf *bpf = attachment->state = sdk_bpf__open();
    if (!bpf)
        return -errno;
    for (unsigned i = 0; i < N_PROBES; i++)
        bpf_program__set_autoload(program_of(attachment, i), attachment->offer.details >> i & 1);
    return wt_programs_load(attachment->programs, bpf->obj);
}

static int attach(struct wt_attachment *attachment)
{
    LIBBPF_OPTS(bpf_usdt_opts, options, .usdt_cookie = attachment->origin);
    int error = 0;
    for (unsigned i = 0; i < N_PROBES && !error; i++)
        if (attachment->offer.details >> i & 1)
            error = wt_links_add(attachment->links,
                                 bpf_program__attach_usdt(program_of(attachment, i),
                                                          attachment->thread, attachment->path,
                                                          "wtrace", probes[i], &options));
    return error;
}

static void unload(struct wt_attachment *attachment)
{
    sdk_bpf__destroy(attachment->state);
}

static const struct wt_source sdk = {
    .examine = examine, .load = load, .attach = attach, .unload = unload};
WT_SOURCE(sdk);
