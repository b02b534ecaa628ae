#include "reader/report/definitions.h"

#include "analysis/path/timed.h"
#include "reader/output/stack.h"
#include "reader/why/chain.h"

struct wt_page_definitions wt_put_definitions(json_object *run, const struct wt_definitions *of)
{
    json_object *tables = wt_put_object(run, "definitions");
    struct wt_page_definitions definitions = {.of = of};
    definitions.culprits.rows = wt_put_array(tables, "culprits");
    definitions.stacks.rows = wt_put_array(tables, "stacks");
    definitions.frames.rows = wt_put_array(tables, "frames");
    definitions.zones.rows = wt_put_array(tables, "zones");
    return definitions;
}

void wt_page_definitions_free(struct wt_page_definitions *definitions)
{
    wt_map_free(&definitions->culprits.indexes);
    wt_map_free(&definitions->stacks.indexes);
    wt_map_free(&definitions->frames.indexes);
    wt_map_free(&definitions->zones.indexes);
}

/* Returns the key's row if it is new, and so has to be filled. */
static json_object *look_up(struct wt_page_table *table, uint64_t key, int64_t *index)
{
    size_t *number = WT_GET(&table->indexes, size_t, key);
    json_object *row = *number ? NULL : wt_append_object(table->rows);
    *number = row ? wt_map_count(&table->indexes) : *number;
    *index = (int64_t)*number - 1;
    return row;
}

static json_object *append_task(json_object *chain, const struct wt_task *task, const char *state,
                                const char *words)
{
    json_object *hop = wt_append_object(chain);
    wt_put_text(hop, "process", task->process);
    wt_put_count(hop, "pid", task->pid);
    wt_put_text(hop, "thread", task->thread);
    wt_put_count(hop, "tid", task->tid);
    wt_put_text(hop, "state", state);
    wt_put_text(hop, "words", words);
    return hop;
}

static void put_chain(json_object *chain, const struct wt_culprit *culprit)
{
    for (uint32_t depth = 0; depth <= culprit->n_hops; depth++) {
        struct wt_waiter waiter = wt_waiter_at(culprit, depth);
        const struct wt_cause_row *state = wt_cause(waiter.state);
        bool spins = depth < culprit->n_hops && waiter.state == WT_CAUSE_ON_CPU;
        GString *call = g_string_new(NULL);
        wt_append_call(call, waiter.object);
        wt_put_string(append_task(chain, waiter.task, spins ? "spin" : state->name,
                                  spins ? "spinning for another thread" : state->phrase),
                      "call", call);
    }
    if (culprit->by)
        append_task(chain, culprit->by, "by", wt_deed_of(culprit));
}

int64_t wt_culprit_index(struct wt_page_definitions *definitions, uint32_t id)
{
    const struct wt_culprit *culprit = wt_find_culprit(definitions->of, id);
    int64_t index = -1;
    json_object *row = culprit ? look_up(&definitions->culprits, id, &index) : NULL;
    if (!row)
        return index;
    GString *text = g_string_new(NULL);
    wt_append_chain(text, &(struct wt_blame){.culprit = culprit});
    wt_put_string(row, "text", text);
    put_chain(wt_put_array(row, "chain"), culprit);
    return index;
}

static json_object *frame_index(struct wt_page_definitions *definitions,
                                const struct wt_location *at)
{
    int64_t index;
    json_object *row = look_up(&definitions->frames, (uintptr_t)at, &index);
    if (row)
        wt_put_text(row, "text", WT_AT_LINE(at));
    return json_object_new_int64(index);
}

int64_t wt_stack_index(struct wt_page_definitions *definitions, uint32_t id)
{
    struct wt_stack stack = wt_find_stack(definitions->of, id);
    int64_t index = -1;
    json_object *row = stack.depth ? look_up(&definitions->stacks, id, &index) : NULL;
    if (!row)
        return index;
    json_object *frames = wt_put_array(row, "frames");
    for (uint32_t i = 0; i < stack.depth; i++)
        json_object_array_add(frames, frame_index(definitions, stack.frames[i]));
    wt_put(row, "place", frame_index(definitions, wt_stack_place(stack)));
    return index;
}

int64_t wt_zone_index(struct wt_page_definitions *definitions, uint32_t id)
{
    int64_t index;
    json_object *row = look_up(&definitions->zones, id, &index);
    if (row)
        wt_put_text(row, "text", wt_name_of(definitions->of, id));
    return index;
}
