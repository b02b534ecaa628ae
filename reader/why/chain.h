/* A culprit in words: who waited for whom, and what the last of them was doing. */
#ifndef WT_READER_WHY_CHAIN_H
#define WT_READER_WHY_CHAIN_H

#include "analysis/why/culprits.h"

/* Such as "The loop waited for a lock that thread `hotplug` held while it slept in rescan_devices
 * (input.c:88)". It has no full stop. `blame` has a culprit. */
void wt_append_chain(GString *text, const struct wt_blame *blame);

/* Such as "fsync on /saves/1.dat" or "write on a pipe". Nothing, if no call is known. */
void wt_append_call(GString *text, const struct wt_object *object);

/* Such as "a pipe" or a path; NULL if there is none. The caller frees it. */
char *wt_object_name(const struct wt_object *object);

/* Such as "thread `logic`" or "process `Xorg` (pid 812)". */
void wt_append_task(GString *text, const struct wt_task *task);

/* What the task in `culprit->by` did. */
static inline const char *wt_deed_of(const struct wt_culprit *culprit)
{
    return culprit->cause == WT_CAUSE_STOPPED ? "had sent the signal" : "had the CPU";
}

#endif
