/* Keeps the hottest experts in the top tier. The loop's thread plans a round of swaps, and the
 * thread wt-adapter copies them while the loop goes on. RAM may not adapt during a round. */
#ifndef ENGINE_ADAPTER_H
#define ENGINE_ADAPTER_H

#include "engine/base/thread.h"
#include "engine/tiers/ram.h"
#include "engine/tiers/top.h"

#define ROUND_SWAPS 4

struct load {
    size_t id, slot;
    struct expert source;
};

struct adapter {
    struct top *top;
    struct ram *ram;
    struct standing standing;
    bool started; /* it has a thread: the tier holds some experts, but not all */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool working, closing;
    /* While `working`, these are the thread's. */
    struct load loads[ROUND_SWAPS];
    size_t n_loads;
    bool failed;
    struct failure failure;
};

/* Gives the tier its first experts. Call adapter_close() even if it fails. */
bool adapter_open(struct adapter *adapter, struct top *top, struct ram *ram,
                  struct failure *failure);
void adapter_close(struct adapter *adapter);

/* Starts a round, if any swap is worth it. The round before must have been joined. */
void adapter_start(struct adapter *adapter);

/* Waits for the round, if there is one, and puts its experts to use. */
bool adapter_join(struct adapter *adapter, struct failure *failure);

#endif
