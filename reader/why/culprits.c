/* A list of culprits, as JSON and as a table. */
#include <math.h>

#include "reader/output/figures.h"
#include "reader/output/stack.h"
#include "reader/output/table.h"
#include "reader/why/chain.h"
#include "reader/why/why.h"

#define SHOWN 5

static void put_task(json_object *object, const struct wt_task *task)
{
    wt_put_text(object, "process", task ? task->process : NULL);
    wt_put_number(object, "pid", task && task->pid ? (double)task->pid : NAN);
    wt_put_text(object, "thread", task ? task->thread : NULL);
}

static void put_waiter(json_object *object, struct wt_waiter waiter)
{
    char *name = waiter.object ? wt_object_name(waiter.object) : NULL;
    put_task(object, waiter.task);
    wt_put_text(object, "call", waiter.object && *waiter.object->call ? waiter.object->call : NULL);
    wt_put_text(object, "object", name);
    g_free(name);
}

/* What the path's end waited on; or else the last hop that names something. */
static const struct wt_object *object_of(const struct wt_culprit *culprit)
{
    for (uint32_t i = culprit->n_hops; i-- && !culprit->object->kind;)
        if (culprit->hops[i].object->kind)
            return culprit->hops[i].object;
    return culprit->object;
}

static void put_chain(json_object *row, const struct wt_culprit *culprit)
{
    json_object *chain = wt_put_array(row, "chain");
    for (uint32_t i = 0; culprit && i <= culprit->n_hops; i++) {
        struct wt_waiter hop =
            i < culprit->n_hops
                ? culprit->hops[i]
                : (struct wt_waiter){culprit->task, culprit->object, culprit->cause};
        json_object *item = wt_append_object(chain);
        put_waiter(item, hop);
        wt_put_text(item, "state",
                    i < culprit->n_hops && hop.state == WT_CAUSE_ON_CPU
                        ? "spin"
                        : wt_cause(hop.state)->name);
    }
}

static void put_culprit(json_object *row, const struct wt_blame *blame)
{
    const struct wt_culprit *culprit = blame->culprit;
    const struct wt_function *function = &blame->function;
    const struct wt_location *at = culprit && culprit->by ? NULL : function->at;
    wt_put_text(row, "cause", wt_cause(culprit ? culprit->cause : blame->counts_as)->name);
    wt_put_text(row, "counts_as", wt_cause(blame->counts_as)->name);
    put_waiter(row, culprit ? (struct wt_waiter){wt_blamed_task(culprit), object_of(culprit), 0}
                            : (struct wt_waiter){0});
    wt_put_text(row, "function", at ? at->function : NULL);
    wt_put_number(row, "function_ms", at ? function->ms : NAN);
    wt_put_text(row, "module", at ? at->module : NULL);
    wt_put_text(row, "file", at && *at->file ? at->file : NULL);
    wt_put_number(row, "line", at && *at->file ? (double)at->line : NAN);
    wt_put_stack(row, function->stack);
    put_chain(row, culprit);
    GString *story = g_string_new(NULL);
    if (culprit)
        wt_append_chain(story, blame);
    wt_put_string(row, "text", story);
}

void wt_put_culprits(json_object *rows, const GArray *blames, double of_ms, size_t most)
{
    double sum = 0;
    WT_EACH (const struct wt_blame, blame, blames)
        sum += blame->ms;
    for (size_t i = 0; i < MIN(wt_count(blames), most); i++) {
        const struct wt_blame *blame = &WT_AT(blames, struct wt_blame, i);
        json_object *row = wt_append_object(rows);
        wt_put_number(row, "ms", blame->ms);
        wt_put_number(row, "share", blame->ms / fmax(of_ms, sum));
        put_culprit(row, blame);
    }
}

void wt_print_culprits(FILE *out, const char *title, const GArray *blames)
{
    struct wt_table table = wt_table_new("ms\t<cause\t<process\t<thread\t<in", SHOWN);
    WT_EACH (const struct wt_blame, blame, blames) {
        if (!blame->culprit || blame->ms < 0.02 * WT_AT(blames, struct wt_blame, 0).ms)
            break;
        const struct wt_task *task = wt_blamed_task(blame->culprit);
        GString *in = g_string_new(blame->culprit->by ? NULL : WT_AT_LINE(blame->function.at));
        if (object_of(blame->culprit)->kind)
            wt_append_call(g_string_append(in, in->len ? "; " : ""), object_of(blame->culprit));
        wt_table_add(&table, "%s\t%s\t%s\t%s\t%s", WT_FIGURE(blame->ms),
                     wt_cause(blame->culprit->cause)->name, task->process, task->thread,
                     in->len ? in->str : "-");
        g_string_free(in, TRUE);
    }
    wt_table_print(&table, out, "%s", title);
}
