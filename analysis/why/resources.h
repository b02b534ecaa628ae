/* What the process had of the machine, and why that was too little: its threads, who had their
 * CPUs, its limits and its memory. */
#ifndef WT_ANALYSIS_WHY_RESOURCES_H
#define WT_ANALYSIS_WHY_RESOURCES_H

#include "analysis/why/breakdown.h"

struct wt_resources {
    GArray *threads, *rivals, *files; /* the largest of what struct wt_evidence has */
    /* These five are NaN if they are not known. */
    double busy_threads, quota_cpus, allowed_cpus, threads_that_fit;
    double idle_cpus;                           /* of the machine, on average */
    double by_neighbours_ms, by_own_threads_ms; /* how long each kept the loop waiting */
    double wanted_bytes; /* the memory that would do, if its limit made it fault; else 0 */
    double disk_bytes, major_faults, minor_faults, file_bytes;
};

struct wt_resources wt_find_resources(const struct wt_run *run,
                                      const struct wt_breakdown *breakdown);
void wt_resources_free(struct wt_resources *resources);

enum wt_cpu_reason {
    WT_CPU_UNKNOWN,
    WT_CPU_WAKING,      /* nobody had it: an idle CPU takes time to wake */
    WT_CPU_IDLE_POLICY, /* the thread runs under SCHED_IDLE */
    WT_CPU_REAL_TIME,   /* its rival has a real-time policy */
    WT_CPU_NICE,        /* its rival has a better nice value */
    WT_CPU_NEIGHBOUR,
    WT_CPU_TRACER,
    WT_CPU_OWN_THREADS
};

/* Why a thread had no CPU. */
struct wt_cpu_shortage {
    enum wt_cpu_reason reason;
    const char *rival; /* a process, or one of its own threads */
    uint32_t rival_pid;
    int nice, rival_nice;
    uint32_t pinned_to; /* the CPUs that it was kept to while others idled, or 0 */
};

/* From a culprit if there is one; else from the sums. */
struct wt_cpu_shortage wt_find_cpu_shortage(const struct wt_resources *resources,
                                            const struct wt_culprit *culprit);

#endif
