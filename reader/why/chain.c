#include "reader/why/chain.h"

#include <string.h>

#include "reader/output/stack.h"

void wt_append_task(GString *text, const struct wt_task *task)
{
    if (task->is_own) {
        g_string_append_printf(text, "thread `%s`", task->thread);
        return;
    }
    if (strcmp(task->thread, task->process) != 0)
        g_string_append_printf(text, "thread `%s` of ", task->thread);
    g_string_append_printf(text, task->pid ? "process `%s` (pid %u)" : "process `%s`",
                           task->process, task->pid);
}

char *wt_object_name(const struct wt_object *object)
{
    if (object->kind == WT_OBJECT_PIPE)
        return *object->name ? g_strconcat("the pipe ", object->name, NULL) : g_strdup("a pipe");
    if (object->kind == WT_OBJECT_SOCKET)
        return *object->name ? g_strconcat("a socket to ", object->name, NULL)
                             : g_strdup("a socket");
    return *object->name ? g_strdup(object->name) : NULL;
}

void wt_append_call(GString *text, const struct wt_object *object)
{
    char *name = wt_object_name(object);
    g_string_append_printf(text, "%s%s%s", object->call, name && *object->call ? " on " : "",
                           name ? name : "");
    g_free(name);
}

/* A futex or a plain sleep says nothing that the sentence does not. */
static bool names_call(const struct wt_object *object)
{
    return (*object->call || *object->name) && !g_str_has_prefix(object->call, "futex") &&
           !g_str_has_suffix(object->call, "nanosleep");
}

static void append_call(GString *text, const struct wt_object *object)
{
    if (!names_call(object))
        return;
    g_string_append(text, *object->call ? " in " : " on ");
    wt_append_call(text, object);
}

static bool is_lock(uint32_t state)
{
    return state == WT_CAUSE_LOCK || state == WT_CAUSE_KERNEL_LOCK;
}

static void append_hop(GString *text, const struct wt_waiter *hop, const struct wt_task *next)
{
    g_string_append(text, hop->state == WT_CAUSE_ON_CPU ? " spun" : " waited");
    append_call(text, hop->object);
    g_string_append(text, !is_lock(hop->state)          ? " for "
                          : hop->state == WT_CAUSE_LOCK ? " for a lock that "
                                                        : " for a lock in the kernel that ");
    wt_append_task(text, next);
    g_string_append(text, is_lock(hop->state) ? " held while it" : ", which");
}

static void append_end(GString *text, const struct wt_culprit *culprit)
{
    if (culprit->ending == WT_ENDED_UNSEEN) {
        g_string_append(text, " was not being watched yet");
    } else if (culprit->cause == WT_CAUSE_ON_CPU) {
        g_string_append(text, " worked");
    } else if (culprit->cause == WT_CAUSE_SLEEP || culprit->cause == WT_CAUSE_WAIT) {
        g_string_append(text, culprit->ending == WT_ENDED_BY_TIMER ? " slept" : " waited");
    } else if (culprit->cause == WT_CAUSE_STOPPED && culprit->by) {
        g_string_append(text, " was stopped by ");
        wt_append_task(text, culprit->by);
        return;
    } else {
        g_string_append_printf(text, " was %s", wt_cause(culprit->cause)->phrase);
    }
    append_call(text, culprit->object);
}

static void append_function(GString *text, const struct wt_function *function, bool after_call)
{
    if (!function->at || (function->at->is_runtime && !function->at->is_named))
        return;
    g_string_append_printf(text, "%s in %s", after_call ? "," : "", WT_AT_LINE(function->at));
    if (function->caller)
        g_string_append_printf(text, ", called by %s", function->caller->function);
}

void wt_append_chain(GString *text, const struct wt_blame *blame)
{
    const struct wt_culprit *culprit = blame->culprit;
    g_string_append(text, "The loop");
    for (uint32_t i = 0; i < culprit->n_hops; i++)
        append_hop(text, &culprit->hops[i],
                   i + 1 < culprit->n_hops ? culprit->hops[i + 1].task : culprit->task);
    append_end(text, culprit);
    /* Where a thread happened to be when it lost its CPU is no part of the cause. */
    uint32_t cause = culprit->cause;
    if (cause != WT_CAUSE_RUN_QUEUE && cause != WT_CAUSE_CPU_THROTTLED && cause != WT_CAUSE_STEAL &&
        cause != WT_CAUSE_STOPPED)
        append_function(text, &blame->function, names_call(culprit->object));
}
