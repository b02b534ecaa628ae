#include "loader/llama/slots.h"

#define LOOP_ID 0x6c6c616d6100ULL /* and the slot's number */

static volatile struct wt_loop *slot_of(const struct wt_llama_adapter *adapter,
                                        const struct wt_llama_context *context)
{
    return context->loop ? &adapter->capture->loops[context->loop - 1] : NULL;
}

/* A slot is closed as its process ends, which may be before its last window has been. */
static bool can_take(struct wt_llama_adapter *adapter, size_t index)
{
    volatile struct wt_loop *loop = &adapter->capture->loops[index];
    uint64_t id = loop->id;
    if (id == LOOP_ID + index
            ? loop->state != WTRACE_LOOP_CLOSED
            : id > WT_FREE_SLOT || !__sync_bool_compare_and_swap(&loop->id, id, LOOP_ID + index))
        return false;
    if (adapter->owners[index]) {
        wt_llama_close_if_idle(adapter->owners[index], UINT64_MAX);
        wt_llama_leave_slot(adapter, adapter->owners[index]);
    }
    return true;
}

volatile struct wt_loop *wt_llama_slot(struct wt_llama_adapter *adapter,
                                       struct wt_llama_context *context)
{
    for (size_t i = 0; !context->loop && i < WT_MAX_LOOPS; i++) {
        if (!can_take(adapter, i))
            continue;
        adapter->owners[i] = context;
        context->loop = (int)i + 1;
        adapter->capture->loops[i].state = WTRACE_LOOP_IDLE;
        adapter->capture->loops[i].cookie = context->cookie;
        adapter->capture->loops[i].trace_kind = WT_TRACE_WINDOWS;
    }
    return slot_of(adapter, context);
}

void wt_llama_leave_slot(struct wt_llama_adapter *adapter, struct wt_llama_context *context)
{
    if (!context->loop)
        return;
    slot_of(adapter, context)->state = WTRACE_LOOP_CLOSED;
    adapter->owners[context->loop - 1] = NULL;
    context->loop = 0;
}

void wt_llama_show(struct wt_llama_adapter *adapter, const struct wt_llama_context *context)
{
    volatile struct wt_loop *loop = slot_of(adapter, context);
    if (!loop || loop->state == WTRACE_LOOP_CLOSED)
        return;
    loop->since_ns = context->is_open ? context->start.time_ns : context->latest.time_ns;
    loop->tid = context->latest.tid;
    loop->state = !context->is_open                          ? WTRACE_LOOP_IDLE
                  : context->data.flags & WTRACE_WITH_PROMPT ? WTRACE_LOOP_PROMPT
                                                             : WTRACE_LOOP_WINDOWS;
}

/* Where the first batch is a request's, the load cost what that request waited. */
static void tell_load(struct wt_llama_adapter *adapter, struct wt_llama_context *context,
                      const struct wt_llama_window *window)
{
    struct wt_ctx_load load = context->load;
    const struct wt_share *first = window->shares;
    if (!load.start_ns)
        return;
    if (load.end_ns >= window->data->start_ns && first->arrived_ns)
        load.start_ns = MIN(first->arrived_ns, load.end_ns);
    adapter->outlet.load(adapter->outlet.drain, (uint16_t)(context->loop - 1), load);
    context->load.start_ns = 0;
}

void wt_llama_emit(struct wt_llama_world *world, struct wt_llama_context *context,
                   const struct wt_llama_window *window)
{
    struct wt_llama_adapter *adapter = world->owner;
    if (!wt_llama_slot(adapter, context)) {
        __sync_fetch_and_add(&adapter->capture->unplaced, 1);
        return;
    }
    bool has_kernel = adapter->capture->kernel;
    struct wt_window_message message = {
        .head = {WT_MESSAGE_WINDOW, (uint16_t)(context->loop - 1), window->end->tid},
        .span = {.kind = WT_SPAN_WINDOW,
                 .flags =
                     has_kernel && window->start->tid == window->end->tid ? WT_SPAN_HAS_USAGE : 0,
                 .cookie = (uint16_t)context->cookie,
                 .is_whole = has_kernel,
                 .start_ns = window->data->start_ns,
                 .end_ns = window->data->end_ns}};
    const uint64_t *before = (const uint64_t *)&window->start->totals,
                   *after = (const uint64_t *)&window->end->totals;
    for (size_t i = 0; i < sizeof message.span.usage / sizeof *before; i++)
        ((uint64_t *)&message.span.usage)[i] = after[i] - MIN(before[i], after[i]);
    wt_window_build(&message.record, window->data);
    wt_llama_show(adapter, context);
    adapter->outlet.window(adapter->outlet.drain, &message, window->shares, window->count);
    tell_load(adapter, context, window);
}
