/* Turns the kernel's messages on threads into their histories. */
#ifndef WT_LOADER_DRAIN_THREADS_H
#define WT_LOADER_DRAIN_THREADS_H

#include "loader/drain/drain.h"

/* The `data` of a thread's history. */
struct wt_thread_data {
    struct wt_task_facts facts;
    struct wt_stack_copy *places[WT_PLACES]; /* see wt_place() */
    /* For the stretch that comes next. */
    struct wt_runs_message *runs;
    struct wt_ctx_object *object;
};

void wt_take_thread_event(struct wt_drain *drain, const struct wt_message *message);
void wt_free_thread_data(void *freed);

/* The history of a thread of a target, of which the kernel may have said nothing yet. */
struct wt_thread_history *wt_own_thread(struct wt_drain *drain, uint32_t process, uint32_t tid,
                                        uint64_t now_ns);

/* The stack with which a thread blocked there, or NULL. */
struct wt_stack_copy *wt_blocked_stack(const struct wt_thread_history *thread, uint64_t ip,
                                       uint64_t sp);

#endif
