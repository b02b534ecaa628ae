#include "analysis/why/resources.h"

#include <math.h>
#include <sched.h>
#include <string.h>

#define LISTED 64
#define BUSY_SHARE 0.2 /* of the busiest thread's time */
#define NICE_APART 5   /* a third of the weight */

static void find_threads(struct wt_resources *resources, const struct wt_evidence *evidence)
{
    WT_EACH_VALUE (const struct wt_thread_time, thread, &evidence->threads)
        WT_ADD(&resources->threads, struct wt_thread_time) = *thread;
    wt_keep_largest(resources->threads, SIZE_MAX);
    double busy = 0;
    WT_EACH (const struct wt_thread_time, thread, resources->threads)
        busy += thread->runnable_ms >
                BUSY_SHARE * WT_AT(resources->threads, struct wt_thread_time, 0).runnable_ms;
    resources->busy_threads = busy > 0 ? busy : NAN;
    wt_array_truncate(resources->threads, LISTED);
}

/* What kept the loop waiting counts; what kept the others waiting, if the loop waited for them. */
static void find_rivals(struct wt_resources *resources, const struct wt_evidence *evidence,
                        double run_queue_ms)
{
    double loop_ms = 0;
    WT_EACH_VALUE (const struct wt_rival_time, rival, &evidence->rivals)
        loop_ms += rival->loop_ms;
    WT_EACH_VALUE (const struct wt_rival_time, summed, &evidence->rivals) {
        struct wt_rival_time rival = *summed;
        rival.ms = rival.loop_ms + (loop_ms <= run_queue_ms / 2 ? rival.others_ms : 0);
        *(rival.is_own ? &resources->by_own_threads_ms : &resources->by_neighbours_ms) += rival.ms;
        WT_ADD(&resources->rivals, struct wt_rival_time) = rival;
    }
    wt_keep_largest(resources->rivals, LISTED);
}

/* The limit is to blame if the cgroup was at it, and what the process faulted in does not fit. */
static void find_files(struct wt_resources *resources, const struct wt_evidence *evidence)
{
    double wanted = evidence->memory.anonymous;
    WT_EACH_VALUE (const struct wt_file_time, file, &evidence->files) {
        WT_ADD(&resources->files, struct wt_file_time) = *file;
        wanted += file->path && file->major > 0 ? fmin(file->size, file->disk_bytes) : 0;
    }
    wt_keep_largest(resources->files, LISTED);
    if (evidence->memory.was_full && wanted > 0.9 * evidence->memory.limit)
        resources->wanted_bytes = 1.1 * wanted;
}

struct wt_resources wt_find_resources(const struct wt_run *run,
                                      const struct wt_breakdown *breakdown)
{
    const struct wt_evidence *evidence = &run->evidence;
    const struct wt_ctx_limits *limits = &evidence->limits;
    struct wt_total total = breakdown->all;
    wt_total_add(&total, &breakdown->prompt_windows);
    double known = breakdown->has_kernel ? 1 : NAN;
    double quota = limits->quota_us ? (double)limits->quota_us / (double)limits->period_us : NAN;
    double cpus = limits->allowed_cpus ? (double)limits->allowed_cpus : NAN;
    struct wt_resources resources = {
        .quota_cpus = quota,
        .allowed_cpus = cpus,
        .threads_that_fit = fmin(quota < 1 ? 1 : floor(quota), cpus),
        .idle_cpus = limits->online_cpus * evidence->idle_cpus_ms / evidence->cpus_ms,
        .disk_bytes = known * total.disk_bytes,
        .major_faults = known * total.major_faults,
        .minor_faults = known * total.minor_faults,
        .file_bytes =
            wt_run_is_frames(run) ? NAN : wt_sums_counter(&run->windows.all, WTRACE_FILE_BYTES),
    };
    find_threads(&resources, evidence);
    find_rivals(&resources, evidence, total.account.ms[WT_CAUSE_RUN_QUEUE]);
    find_files(&resources, evidence);
    return resources;
}

void wt_resources_free(struct wt_resources *resources)
{
    wt_array_free(&resources->threads);
    wt_array_free(&resources->rivals);
    wt_array_free(&resources->files);
}

static bool is_real_time(const struct wt_task *task)
{
    return task->policy == SCHED_FIFO || task->policy == SCHED_RR || task->policy == SCHED_DEADLINE;
}

static enum wt_cpu_reason reason_between(const struct wt_task *task, const struct wt_task *rival)
{
    if (!strcmp(rival->process, "wtrace-bpf"))
        return WT_CPU_TRACER;
    if (task->policy == SCHED_IDLE && rival->policy != SCHED_IDLE)
        return WT_CPU_IDLE_POLICY;
    if (is_real_time(rival) && !is_real_time(task))
        return WT_CPU_REAL_TIME;
    if (task->nice >= rival->nice + NICE_APART)
        return WT_CPU_NICE;
    return rival->pid == task->pid ? WT_CPU_OWN_THREADS : WT_CPU_NEIGHBOUR;
}

struct wt_cpu_shortage wt_find_cpu_shortage(const struct wt_resources *resources,
                                            const struct wt_culprit *culprit)
{
    if (culprit && !culprit->by)
        return (struct wt_cpu_shortage){.reason = WT_CPU_WAKING};
    if (culprit) {
        const struct wt_task *task = culprit->task, *by = culprit->by;
        return (struct wt_cpu_shortage){reason_between(task, by),
                                        by->pid == task->pid ? by->thread : by->process,
                                        by->pid,
                                        task->nice,
                                        by->nice,
                                        resources->idle_cpus >= 0.6 ? task->allowed_cpus : 0};
    }
    bool by_own = resources->by_own_threads_ms > resources->by_neighbours_ms;
    WT_EACH (const struct wt_rival_time, rival, resources->rivals)
        if (rival->is_own == by_own)
            return (struct wt_cpu_shortage){.reason =
                                                by_own ? WT_CPU_OWN_THREADS : WT_CPU_NEIGHBOUR,
                                            .rival = rival->name,
                                            .rival_pid = rival->pid};
    return (struct wt_cpu_shortage){.reason = WT_CPU_UNKNOWN};
}
