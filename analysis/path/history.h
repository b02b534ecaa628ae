/* What each watched thread did lately: its stretches off the CPU, and samples of it on one. Tasks
 * and objects are ids of definitions. A stack is the caller's handle, which this only passes on. */
#ifndef WT_ANALYSIS_PATH_HISTORY_H
#define WT_ANALYSIS_PATH_HISTORY_H

#include "analysis/base/array.h"
#include "format/ctx.h"

#define WT_RIVALS 3

struct wt_rival_share {
    uint32_t task;
    float share;
};

/* In `state` until `ready_ns`; then throttled, and then waiting for a CPU. */
struct wt_stretch {
    uint64_t end_ns, start_ns, ready_ns, throttled_ns;
    uint64_t waker_watched_ns; /* before this, nothing is known of the waker */
    uint32_t waker_tid;        /* 0 unless a thread ended it */
    uint32_t state, ending, object;
    uint32_t by;     /* the task that stopped it */
    bool awaits_any; /* it polled for whichever of several things came first */
    struct wt_rival_share rivals[WT_RIVALS]; /* largest first */
    void *stack;
};

struct wt_sample {
    uint64_t time_ns;
    uint32_t state;
    bool is_spin, in_gpu_driver, in_compiler;
    void *stack;
    uint32_t spins_for; /* a thread, where the kernel knows that */
};

struct wt_thread_history {
    uint32_t tid, tgid, task;
    uint64_t latest_ns;          /* of any news of it */
    uint64_t spun_ns;            /* when it was last seen to spin */
    GArray *stretches, *samples; /* each in order, by its first member */
    void *data;                  /* the caller's */
};

struct wt_history {
    GHashTable *threads;
    size_t events;
    GDestroyNotify release_stack, free_data;
};

void wt_history_init(struct wt_history *history, GDestroyNotify release_stack,
                     GDestroyNotify free_data);
void wt_history_free(struct wt_history *history);

/* The first adds the thread if it is new. The second gives NULL then. */
struct wt_thread_history *wt_history_get(struct wt_history *history, uint32_t tid, uint64_t now_ns);
struct wt_thread_history *wt_history_find(const struct wt_history *history, uint32_t tid);

/* These take over the stack. */
void wt_history_add_stretch(struct wt_history *history, struct wt_thread_history *thread,
                            struct wt_stretch stretch);
void wt_history_add_sample(struct wt_history *history, struct wt_thread_history *thread,
                           struct wt_sample sample);

/* Drops what ended before `until_ns`, and the threads of which there is no news since `silent_ns`.
 */
void wt_history_trim(struct wt_history *history, uint64_t until_ns, uint64_t silent_ns);

/* The threads of a process with news since a time, by their ids. The caller frees the array. */
GPtrArray *wt_history_of_process(const struct wt_history *history, uint32_t tgid,
                                 uint64_t since_ns);

/* The index of the first stretch or sample that ends after a time. */
size_t wt_first_after(const GArray *events, uint64_t time_ns);

#endif
