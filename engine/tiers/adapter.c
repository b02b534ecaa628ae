#include "engine/tiers/adapter.h"

#include "engine/serve/stop.h"

static void announce(struct adapter *adapter, bool *flag, bool value)
{
    pthread_mutex_lock(&adapter->lock);
    *flag = value;
    pthread_mutex_unlock(&adapter->lock);
    pthread_cond_broadcast(&adapter->changed);
}

/* Returns false if the adapter closes first. */
static bool await(struct adapter *adapter, bool working)
{
    pthread_mutex_lock(&adapter->lock);
    while (adapter->working != working && !adapter->closing)
        pthread_cond_wait(&adapter->changed, &adapter->lock);
    const bool closing = adapter->closing;
    pthread_mutex_unlock(&adapter->lock);
    return !closing;
}

static void *work(void *argument)
{
    struct adapter *adapter = argument;
    while (await(adapter, true)) {
        for (size_t i = 0; i < adapter->n_loads && !adapter->failed; i++) {
            const struct load *load = &adapter->loads[i];
            adapter->failed =
                !top_fill(adapter->top, load->slot, load->id, &load->source, &adapter->failure);
        }
        announce(adapter, &adapter->working, false);
    }
    return NULL;
}

bool adapter_open(struct adapter *adapter, struct top *top, struct ram *ram,
                  struct failure *failure)
{
    const struct model *model = top->slots.model;
    *adapter = (struct adapter){
        .top = top,
        .ram = ram,
        .standing = {model_experts(model), ram->standing.heat, top->slots.slot_of, NULL},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER};
    for (size_t slot = 0; slot < top->held && !stop_requested(); slot++) {
        const size_t id = policy_first_fill(slot, model->shape.layers, model->shape.experts);
        const struct expert source = ram_read(ram, id);
        if (!top_fill(top, slot, id, &source, failure))
            return false;
        top->slots.slot_of[id] = slot;
    }
    if (!top->held || top->held == model_experts(model))
        return true;
    adapter->started = thread_start(&adapter->thread, "wt-adapter", work, adapter, failure);
    return adapter->started;
}

void adapter_close(struct adapter *adapter)
{
    if (!adapter->started)
        return;
    announce(adapter, &adapter->closing, true);
    pthread_join(adapter->thread, NULL);
}

void adapter_start(struct adapter *adapter)
{
    size_t *slot_of = adapter->top->slots.slot_of;
    struct swap swap;
    while (adapter->n_loads < ROUND_SWAPS && policy_pick(&adapter->standing, &swap)) {
        adapter->loads[adapter->n_loads++] =
            (struct load){swap.in, slot_of[swap.out], ram_read(adapter->ram, swap.in)};
        slot_of[swap.out] = ABSENT;
        slot_of[swap.in] = LOADING;
    }
    if (adapter->n_loads)
        announce(adapter, &adapter->working, true);
}

bool adapter_join(struct adapter *adapter, struct failure *failure)
{
    if (!adapter->n_loads)
        return true;
    await(adapter, false);
    if (adapter->failed)
        return FAIL(failure, "%s", adapter->failure.text);
    for (size_t i = 0; i < adapter->n_loads; i++)
        adapter->top->slots.slot_of[adapter->loads[i].id] = adapter->loads[i].slot;
    wtrace_count(adapter->ram->trace, WTRACE_GPU_SWAPPED, adapter->n_loads);
    adapter->n_loads = 0;
    return true;
}
