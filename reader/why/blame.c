#include "reader/why/blame.h"

#include <math.h>
#include <string.h>

#include "reader/output/say.h"

/* Each writes its evidence, and may return advice to use instead of the cause's own. */
typedef const char *evidence_writer(FILE *out, const struct wt_blame *blame);

static int is_frames(const struct wt_blame *blame)
{
    return !strcmp(wt_get_text(blame->why, "kind"), "frames");
}

static int has_too_many_threads(json_object *why)
{
    return wt_get_number(why, "busy_threads") > wt_get_number(why, "limits.threads_that_fit");
}

static const char *quota_evidence(FILE *out, const struct wt_blame *blame)
{
    double tenths = 10 * wt_get_number(blame->why, "limits.quota_cpus");
    wt_say(out, blame->why,
           fabs(tenths - round(tenths)) < 0.05 ? " (quota {limits.quota_cpus:1} CPU"
                                               : " (quota {limits.quota_cpus:2} CPU");
    wt_say(out, blame->why,
           wt_get(blame->why, "busy_threads") ? ", {busy_threads} busy thread{busy_threads:s})"
                                              : ")");
    return has_too_many_threads(blame->why) ? "Raise the quota or use {limits.threads_that_fit} "
                                              "thread{limits.threads_that_fit:s}."
                                            : NULL;
}

static json_object *find_rival(json_object *why, const char *key, json_object *value)
{
    json_object *rivals = wt_get(why, "rivals");
    for (size_t i = 0; i < wt_length(rivals); i++)
        if (json_object_equal(wt_get(json_object_array_get_idx(rivals, i), key), value))
            return json_object_array_get_idx(rivals, i);
    return NULL;
}

/* Who had the CPU in the stall; or the first of its own threads or its neighbours, whichever
 * together kept it waiting longer. */
static json_object *main_rival(const struct wt_blame *blame)
{
    json_object *seen = blame->is_steady ? NULL : wt_get(blame->slow, "off_cpu.0.rival");
    if (seen) {
        json_object *known = find_rival(blame->why, "name", wt_get(seen, "name"));
        return known ? known : seen;
    }
    json_object *own = wt_must(
        json_object_new_boolean(wt_get_number(blame->why, "kept_waiting_ms.by_own_threads") >
                                wt_get_number(blame->why, "kept_waiting_ms.by_neighbours")));
    json_object *rival = find_rival(blame->why, "own", own);
    json_object_put(own);
    return rival;
}

static const char *run_queue_evidence(FILE *out, const struct wt_blame *blame)
{
    json_object *rival = main_rival(blame);
    if (!rival)
        return NULL;
    if (!wt_get_flag(rival, "own")) {
        wt_say(out, rival, " (a neighbour had it: {name}, pid {pid})");
        return "Move one of the two to other CPUs, or lower the neighbour's priority.";
    }
    wt_say(out, rival, " (its own threads had it, {name} most");
    wt_say(out, blame->why,
           "; {busy_threads} busy thread{busy_threads:s} on {limits.allowed_cpus} "
           "CPU{limits.allowed_cpus:s})");
    if (is_frames(blame))
        return "Use fewer workers, or lower their priority.";
    return has_too_many_threads(blame->why)
               ? "Use {limits.threads_that_fit} thread{limits.threads_that_fit:s}, or allow more "
                 "CPUs."
               : "Pin its threads to separate CPUs.";
}

static const char *disk_evidence(FILE *out, const struct wt_blame *blame)
{
    int reads_model = wt_get_flag(blame->why, "io.file_bytes");
    wt_say(out, blame->why,
           reads_model
               ? " (it read {io.file_bytes:B} of the model file, and {io.disk_bytes:B} came "
                 "from disk)"
               : " ({io.disk_bytes:B} came from disk)");
    return reads_model ? "Keep the file in the page cache: free memory, see that nothing drops the "
                         "cache, or enlarge the RAM tier."
                       : NULL;
}

static const char *fault_evidence(FILE *out, const struct wt_blame *blame)
{
    json_object *file = wt_get(blame->why, "fault_files.0");
    wt_say(out, blame->why,
           " ({io.major_faults} major and {io.minor_faults} minor faults, {io.disk_bytes:B} from "
           "disk");
    wt_say(out, file, file ? ", most of the time in {path?anonymous memory})" : ")");
    return file && !wt_get(file, "path")
               ? "Allocate and touch that memory ahead, and check for swap."
               : NULL;
}

static const char *place_evidence(FILE *out, const struct wt_blame *blame)
{
    if (wt_get(blame->slow, "where"))
        wt_say(out, blame->slow, " (in {where})");
    return NULL;
}

static const char *wait_evidence(FILE *out, const struct wt_blame *blame)
{
    json_object *waits = blame->is_steady ? wt_get(blame->why, "waits") : NULL;
    for (size_t i = 0; i < wt_length(waits); i++) {
        json_object *wait = json_object_array_get_idx(waits, i);
        const char *state = wt_get_text(wait, "state");
        int is_lock = !strcmp(state, "mutex") || !strcmp(state, "wait");
        if (blame->cause == WT_CAUSE_LOCK ? is_lock : !strcmp(state, "sleep")) {
            wt_say(out, wait, " (in {where})");
            return NULL;
        }
    }
    return place_evidence(out, blame);
}

static const char *item_evidence(FILE *out, const struct wt_blame *blame)
{
    if (wt_get(blame->slow, "items.0"))
        wt_say(out, blame->slow,
               blame->is_steady ? " ({items.0.label} took {items.0.us:ms} ms in {name})"
                                : " ({items.0.label} took {items.0.us:ms} ms)");
    return NULL;
}

static const char *queue_evidence(FILE *out, const struct wt_blame *blame)
{
    json_object *queued = wt_get(blame->slow, "queued");
    if (!queued)
        return NULL;
    wt_say(out, queued,
           " (shader {hash} waited {queue_wait_us:ms} ms and compiled in {compile_us:ms} ms");
    wt_say(out, queued,
           wt_get(queued, "behind")
               ? ", behind {behind.kind} {behind.hash}, which took {behind.compile_us:ms} ms)"
               : ")");
    return NULL;
}

static const char *transition_evidence(FILE *out, const struct wt_blame *blame)
{
    wt_say(out, wt_get(blame->slow, "after_transition"),
           " (a stall of {us:ms} ms followed {what} at draw {draw}, pipeline {pipeline_hash})");
    return "The driver may compile at first use: draw with a new pipeline once, off the render "
           "thread, before switching to it.";
}

static const struct {
    const char *phrase;
    evidence_writer *evidence;
    const char *advice;
} causes[WT_N_CAUSES] = {
    [WT_CAUSE_ON_CPU] = {"working on the CPU", place_evidence, "Profile that work."},
    [WT_CAUSE_RUN_QUEUE] = {"waiting for a CPU", run_queue_evidence,
                            "Give it more CPUs, or run less beside it."},
    [WT_CAUSE_CPU_THROTTLED] = {"throttled by its CPU quota", quota_evidence, "Raise the quota."},
    [WT_CAUSE_DISK] = {"waiting for the disk", disk_evidence,
                       "Move that I/O to another thread, or to a faster disk."},
    [WT_CAUSE_PAGE_FAULT] = {"in page faults", fault_evidence,
                             "Read the mapping ahead (MAP_POPULATE, madvise or mlock), or free "
                             "memory so that it stays cached."},
    [WT_CAUSE_LOCK] = {"waiting for a lock or condition", wait_evidence,
                       "Find who holds it, and shorten that."},
    [WT_CAUSE_SLEEP] = {"in a sleep or blocking call", wait_evidence,
                        "Move that call off the loop's thread."},
    [WT_CAUSE_STOPPED] = {"stopped by a signal, a debugger or the cgroup freezer", NULL,
                          "Find what sent SIGSTOP or froze it."},
    [WT_CAUSE_SHADER_COMPILE] = {"waiting for shaders to compile", item_evidence,
                                 "Compile them ahead, keep a shader cache, or draw with an "
                                 "ubershader meanwhile."},
    [WT_CAUSE_COMPILE_QUEUE] = {"waiting in the compile queue", queue_evidence,
                                "Let required jobs pass speculative ones, or add a worker."},
    [WT_CAUSE_PIPELINE_CREATION] = {"creating pipelines", item_evidence,
                                    "Create them on a worker, or keep a pipeline cache."},
    [WT_CAUSE_GPU_WAIT] = {"waiting for the GPU", item_evidence,
                           "Look at what the GPU was given then."},
    [WT_CAUSE_PACING] = {"held by vsync or a frame limiter", NULL, "Look at the compositor."},
    [WT_CAUSE_UNEXPLAINED] = {"in time that nothing here explains", NULL, NULL},
};

const char *wt_cause_phrase(enum wt_cause cause)
{
    return causes[cause].phrase;
}

int wt_blames_shaders(const struct wt_blame *blame)
{
    if (blame->cause == WT_CAUSE_RUN_QUEUE) /* the workers that compile may have had the CPU */
        return wt_get_flag(main_rival(blame), "own") && wt_get_flag(blame->why, "jobs_run");
    return blame->cause == WT_CAUSE_SHADER_COMPILE || blame->cause == WT_CAUSE_COMPILE_QUEUE ||
           blame->cause == WT_CAUSE_PIPELINE_CREATION || wt_get(blame->slow, "after_transition");
}

void wt_say_grounds(FILE *out, const struct wt_blame *blame)
{
    evidence_writer *evidence = wt_get(blame->slow, "after_transition")
                                    ? transition_evidence
                                    : causes[blame->cause].evidence;
    const char *advice = evidence ? evidence(out, blame) : NULL;
    advice = advice ? advice : causes[blame->cause].advice;
    fputs(advice ? ". " : ".", out);
    wt_say(out, blame->why, advice ? advice : "");
}
