#include "loader/sources/calls.h"

#include <errno.h>

#include "calls.skel.h"

struct state {
    struct calls_bpf *bpf;
    struct wt_outlet outlet;
    struct wt_links guarded[WT_MAX_PROCESSES]; /* all but the swaps */
};

int wt_calls_load(void **made, const struct wt_programs *programs, struct wt_outlet outlet)
{
    struct state *state = *made = g_new0(struct state, 1);
    state->outlet = outlet;
    state->bpf = calls_bpf__open();
    return state->bpf ? wt_programs_load(programs, state->bpf->obj) : -errno;
}

void wt_calls_unload(void *context)
{
    struct state *state = context;
    for (uint32_t process = 1; process < WT_MAX_PROCESSES; process++)
        wt_links_move(&state->guarded[0], &state->guarded[process]);
    wt_links_detach(&state->guarded[0]);
    calls_bpf__destroy(state->bpf);
    g_free(state);
}

void wt_calls_forget(void *state, uint32_t process)
{
    wt_links_detach(&((struct state *)state)->guarded[process]);
}

void wt_calls_take(void *context, const struct wt_adapter_message *message)
{
    const struct state *state = context;
    wt_calls_forget(context, WT_COOKIE_PROCESS(message->cookie));
    if (message->detail == WT_CALL_TICK)
        state->outlet.note(
            state->outlet.drain, true,
            "The function of --loop is called more than " G_STRINGIFY(
                WT_MOST_CALLS_A_SECOND) " times a second, so "
                                        "its probe would slow the target and was taken away. Name "
                                        "a function that is called once in each round.");
    else
        state->outlet.note(state->outlet.drain, false,
                           "OpenGL's compiles and waits are no longer timed: the target calls them "
                           "more than " G_STRINGIFY(WT_MOST_CALLS_A_SECOND) " times a second.");
}

int wt_calls_attach(void *context, const struct wt_attachment *attachment, size_t offset,
                    enum wt_call_detail detail)
{
    struct state *state = context;
    struct wt_attachment guarded = *attachment;
    guarded.links = &state->guarded[WT_COOKIE_PROCESS(attachment->cookie)];
    if (detail <= WT_CALL_TICK)
        return wt_attach_uprobe(detail == WT_CALL_SWAP ? attachment : &guarded,
                                state->bpf->progs.on_frame, offset, detail);
    int error = wt_attach_uprobe(&guarded, state->bpf->progs.on_enter, offset, detail);
    return error ? error : wt_attach_uprobe(&guarded, state->bpf->progs.on_return, offset, detail);
}
