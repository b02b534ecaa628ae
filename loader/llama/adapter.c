#include "loader/llama/adapter.h"

#include <string.h>

#include "format/units.h"
#include "loader/llama/slots.h"

#define MOST_CONTEXTS 64 /* in one process */
#define MOST_BATCHES 256
#define STARTING_NS (5 * WT_SECOND) /* a process that loads so soon was started for that */
#define LONG_OPEN_NS (500 * WT_MS)
#define PROCESS_TYPE_DECODE 1
#define OWN_ENGINE 0 /* the address of the context and the batch of Ollama's */

void wt_llama_adapter_init(struct wt_llama_adapter *adapter, volatile struct wt_capture *capture,
                           struct wt_outlet outlet)
{
    adapter->capture = capture;
    adapter->outlet = outlet;
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++) {
        adapter->processes[i].contexts = g_ptr_array_new_with_free_func(wt_llama_context_free);
        adapter->processes[i].batches =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    }
}

void wt_llama_join(struct wt_llama_adapter *adapter, uint32_t process, const char *unit)
{
    struct wt_llama_world **own = &adapter->processes[process].world;
    for (size_t i = 0; i < WT_MAX_PROCESSES && !*own; i++)
        if (adapter->processes[i].world && !strcmp(adapter->processes[i].world->unit, unit))
            *own = g_rc_box_acquire(adapter->processes[i].world);
    if (*own)
        return;
    *own = g_rc_box_new(struct wt_llama_world);
    **own = (struct wt_llama_world){
        .repeats = g_new0(struct wt_repeats, 1), .owner = adapter, .emit = wt_llama_emit};
    g_strlcpy((*own)->unit, unit, sizeof(*own)->unit);
}

static void clear_world(void *cleared)
{
    struct wt_llama_world *world = cleared;
    wt_arrivals_free(&world->arrivals);
    g_free(world->repeats);
}

static void leave_world(struct wt_llama_process *process)
{
    if (process->world)
        g_rc_box_release_full(process->world, clear_world);
}

void wt_llama_adapter_free(struct wt_llama_adapter *adapter)
{
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++) {
        g_ptr_array_unref(adapter->processes[i].contexts);
        g_hash_table_unref(adapter->processes[i].batches);
        leave_world(&adapter->processes[i]);
    }
}

static GArray *batch_at(struct wt_llama_process *process, uint64_t address)
{
    GArray *batch = g_hash_table_lookup(process->batches, (void *)address);
    if (batch)
        return batch;
    if (g_hash_table_size(process->batches) == MOST_BATCHES)
        g_hash_table_remove_all(process->batches);
    batch = g_array_new(FALSE, FALSE, sizeof(struct wt_llama_token));
    g_hash_table_insert(process->batches, (void *)address, batch);
    return batch;
}

void wt_llama_take_tokens(struct wt_llama_adapter *adapter, const struct wt_llama_tokens *message)
{
    GArray *batch =
        batch_at(&adapter->processes[WT_COOKIE_PROCESS(message->head.cookie)], message->batch);
    wt_array_truncate(batch, message->first);
    if (batch->len == message->first)
        g_array_append_vals(batch, message->tokens, message->count);
}

static void fill_batch(GArray *batch, const struct wt_llama_event *event)
{
    struct wt_llama_token *token = (uint32_t)event->a < batch->len
                                       ? &WT_AT(batch, struct wt_llama_token, (uint32_t)event->a)
                                       : NULL;
    if (event->kind == WT_LLAMA_BATCH_CLEAR)
        wt_array_truncate(batch, 0);
    else if (event->kind == WT_LLAMA_BATCH_POS && token)
        token->pos = (int32_t)event->b;
    else if (event->kind == WT_LLAMA_BATCH_OUTPUT && token)
        token->is_output = (uint8_t)event->b != 0;
    else if (event->kind <= WT_LLAMA_BATCH_OTHER && batch->len < WT_LLAMA_MAX_TOKENS)
        WT_ADD(&batch, struct wt_llama_token) =
            (struct wt_llama_token){event->kind == WT_LLAMA_BATCH_TOKEN ? (int32_t)event->b : -1,
                                    -1, (uint16_t)event->a, 0};
}

#define EACH_CONTEXT(context, process)                                                    \
    for (size_t at_ = (process)->contexts->len; at_--;)                                   \
        for (struct wt_llama_context *context = (process)->contexts->pdata[at_]; context; \
             context = NULL)

static struct wt_llama_context *context_at(struct wt_llama_process *process, uint64_t address)
{
    EACH_CONTEXT(context, process)
    if (context->address == address) {
        g_ptr_array_add(process->contexts, g_ptr_array_steal_index(process->contexts, (guint)at_));
        return context;
    }
    return NULL;
}

/* For a call that names no context: the one that its thread used last, or else any thread. */
static struct wt_llama_context *latest_context(const struct wt_llama_process *process, uint32_t tid)
{
    EACH_CONTEXT(context, process)
    if ((context->drafts_for ? context->drafts_for : context)->latest.tid == tid)
        return context;
    return process->contexts->len ? process->contexts->pdata[process->contexts->len - 1] : NULL;
}

static void drop_context(struct wt_llama_adapter *adapter, struct wt_llama_process *process,
                         struct wt_llama_context *dropped)
{
    wt_llama_close_if_idle(dropped, UINT64_MAX);
    wt_llama_leave_slot(adapter, dropped);
    EACH_CONTEXT(context, process)
    context->drafts_for = context->drafts_for == dropped ? NULL : context->drafts_for;
    g_ptr_array_remove(process->contexts, dropped);
}

static struct wt_llama_context *add_context(struct wt_llama_adapter *adapter,
                                            struct wt_llama_process *process, uint64_t address,
                                            uint64_t now_ns)
{
    if (process->contexts->len == MOST_CONTEXTS)
        drop_context(adapter, process, process->contexts->pdata[0]);
    struct wt_llama_context *context = g_new0(struct wt_llama_context, 1);
    context->world = process->world;
    context->address = address;
    context->cookie = process->cookie;
    context->hints = (struct wt_llama_hints){.launch_ns = process->launch_ns,
                                             .hides_outputs = address == OWN_ENGINE};
    context->sequences.all[0].knows_pos = process->born_ns || process->load_ns;
    bool was_started_for_it =
        process->born_ns &&
        (!process->load_ns || process->load_ns < process->born_ns + STARTING_NS);
    context->load = (struct wt_ctx_load){was_started_for_it ? process->born_ns : process->load_ns,
                                         now_ns, process->pid};
    process->born_ns = process->load_ns = 0;
    g_ptr_array_add(process->contexts, context);
    return context;
}

void wt_llama_count_lost(struct wt_llama_adapter *adapter, uint32_t process, uint64_t windows)
{
    struct wt_llama_context *context = latest_context(&adapter->processes[process], 0);
    volatile struct wt_loop *loop =
        context ? wt_llama_slot(adapter, context->drafts_for ? context->drafts_for : context)
                : NULL;
    __sync_fetch_and_add(loop ? &loop->lost : &adapter->capture->unplaced, windows);
}

static void decode(struct wt_llama_adapter *adapter, struct wt_llama_process *process,
                   const struct wt_llama_event *event)
{
    uint64_t address = event->kind == WT_LLAMA_COMPUTE ? OWN_ENGINE : event->handle;
    GArray *tokens = batch_at(process, event->kind == WT_LLAMA_PROCESS ? event->b : address);
    if (event->kind == WT_LLAMA_PROCESS ? (uint32_t)event->a != PROCESS_TYPE_DECODE
                                        : event->kind == WT_LLAMA_COMPUTE && !tokens->len)
        return;
    struct wt_llama_context *context = context_at(process, address);
    context = context ? context : add_context(adapter, process, address, event->mark.time_ns);
    EACH_CONTEXT(other, process)
    if (other != context && !context->drafts_for &&
        wt_llama_is_drafted_by(other, tokens, event->mark.tid)) {
        context->drafts_for = other;
        wt_llama_abandon(context);
        wt_llama_leave_slot(adapter, context);
    }

    if (context->drafts_for) {
        wt_llama_draft(context->drafts_for, event);
    } else if (tokens->len && (event->kind != WT_LLAMA_DECODE || event->a == tokens->len)) {
        wt_llama_decode(context, tokens, &event->mark);
    } else {
        wt_llama_close_if_idle(context, UINT64_MAX);
        wt_llama_abandon(context);
        adapter->unreadable += event->kind == WT_LLAMA_DECODE && event->a == WT_LLAMA_UNREADABLE;
        wt_llama_count_lost(adapter, WT_COOKIE_PROCESS(process->cookie), 1);
    }
    if (event->kind != WT_LLAMA_PROCESS)
        wt_array_truncate(tokens, 0);
}

/* The call names the context's memory, of which we know nothing, so it is told to them all. */
static void change_sequences(struct wt_llama_process *process, const struct wt_llama_event *event)
{
    int32_t id = (int32_t)event->a, by = (int32_t)event->b;
    bool is_shift =
        event->kind == WT_LLAMA_SHIFT || (event->kind == WT_LLAMA_CUT && by != INT32_MAX);
    EACH_CONTEXT(context, process)
    {
        struct wt_sequence *sequence = &context->sequences.all[MAX(id, 0) % WT_LLAMA_SEQUENCES];
        sequence->was_shifted |= is_shift;
        sequence->was_removed_from |= !is_shift;
        sequence->knows_pos &= event->kind == WT_LLAMA_REMOVE && by >= sequence->next_pos;
    }
}

static void use(struct wt_llama_adapter *adapter, struct wt_llama_process *process,
                const struct wt_llama_event *event)
{
    enum wt_llama_kind kind = event->kind;
    bool names_it = kind == WT_LLAMA_SYNCHRONIZE || kind == WT_LLAMA_FETCH ||
                    kind == WT_LLAMA_FETCH_ALL || kind == WT_LLAMA_EMBEDDING ||
                    kind == WT_LLAMA_FREE;
    struct wt_llama_context *context =
        names_it ? context_at(process, event->handle) : latest_context(process, event->mark.tid);
    if (!context)
        return;
    if (kind == WT_LLAMA_CLEAR || kind == WT_LLAMA_FREE)
        wt_llama_clear(context, &event->mark);
    else if (context->drafts_for)
        wt_llama_draft(context->drafts_for, event);
    else
        wt_llama_use(context, event);
    if (kind == WT_LLAMA_FREE)
        drop_context(adapter, process, context);
}

void wt_llama_take_event(struct wt_llama_adapter *adapter, uint32_t cookie,
                         const struct wt_llama_event *event)
{
    struct wt_llama_process *process = &adapter->processes[WT_COOKIE_PROCESS(cookie)];
    uint64_t time_ns = event->mark.time_ns;
    process->cookie = cookie;
    switch (event->kind) {
    case WT_LLAMA_DECODE:
    case WT_LLAMA_PROCESS:
    case WT_LLAMA_COMPUTE:
        decode(adapter, process, event);
        process->launch_ns = 0;
        break;
    case WT_LLAMA_REMOVE:
    case WT_LLAMA_CUT:
    case WT_LLAMA_SHIFT:
        change_sequences(process, event);
        break;
    case WT_LLAMA_LOAD:
        if (!process->contexts->len)
            adapter->outlet.starts(adapter->outlet.drain, WT_COOKIE_PROCESS(cookie), time_ns);
        process->load_ns = process->load_ns ? process->load_ns : time_ns;
        break;
    case WT_LLAMA_LAUNCH:
        process->launch_ns = time_ns;
        EACH_CONTEXT(context, process)
        context->hints.launch_ns = time_ns;
        break;
    case WT_LLAMA_RECEIVED:
        wt_note_received(&process->world->arrivals, event->handle, time_ns);
        break;
    case WT_LLAMA_ANSWERED:
        wt_note_answered(&process->world->arrivals, event->handle);
        break;
    case WT_LLAMA_ARRIVED:
        wt_note_arrival(&process->world->arrivals, WT_ANY_LENGTH, time_ns);
        break;
    case WT_LLAMA_TOKENIZED:
        if ((int32_t)event->handle > 0)
            wt_note_arrival(&process->world->arrivals, (uint32_t)event->handle, time_ns);
        break;
    default:
        if (event->kind >= WT_LLAMA_BATCH_CLEAR)
            fill_batch(batch_at(process, event->handle), event);
        else
            use(adapter, process, event);
    }
}

void wt_llama_tick(struct wt_llama_adapter *adapter, uint64_t now_ns, bool ending)
{
    for (size_t i = 0; i < WT_MAX_PROCESSES; i++)
        EACH_CONTEXT(context, &adapter->processes[i])
        {
            wt_llama_close_if_idle(context, ending ? UINT64_MAX : now_ns);
            if (context->is_open && context->start.time_ns + LONG_OPEN_NS < now_ns)
                wt_llama_slot(adapter, context);
            wt_llama_show(adapter, context);
        }
}

void wt_llama_forget(struct wt_llama_adapter *adapter, uint32_t index)
{
    struct wt_llama_process *process = &adapter->processes[index];
    while (process->contexts->len)
        drop_context(adapter, process, process->contexts->pdata[0]);
    g_hash_table_remove_all(process->batches);
    leave_world(process);
    *process =
        (struct wt_llama_process){.contexts = process->contexts, .batches = process->batches};
}
