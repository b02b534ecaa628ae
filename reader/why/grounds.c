#include "reader/why/grounds.h"

#include <inttypes.h>
#include <math.h>

#include "reader/frames/items.h"
#include "reader/output/figures.h"
#include "reader/output/stack.h"
#include "reader/why/chain.h"

#define MIB (1024.0 * 1024)

/* Each of the functions below adds what it knows of its cause to either text. */
struct grounds {
    const struct wt_findings *findings;
    const struct wt_resources *resources;
    const struct wt_finding *finding;
    const struct wt_culprit *culprit; /* NULL without a path */
    GString *evidence, *advice;
};

const char *wt_format_span_name(char out[static WT_SPAN_NAME_MAX], const struct wt_slow_span *slow)
{
    if (slow->record)
        snprintf(out, WT_SPAN_NAME_MAX, "window %d of request %d", slow->record->is.win,
                 slow->record->is.req);
    else
        snprintf(out, WT_SPAN_NAME_MAX, "frame %" PRIu64, slow->rank.order);
    return out;
}

const char *wt_format_transition(char out[static WT_SPAN_NAME_MAX],
                                 const struct wt_event *transition)
{
    snprintf(out, WT_SPAN_NAME_MAX, "a route transition to %s",
             wt_or_unknown(wt_route_name(transition->b)));
    return transition->type == WTRACE_ROUTE_TRANSITION ? out : "the creation of a pipeline";
}

static bool is_own(const struct grounds *grounds)
{
    return !grounds->culprit || grounds->culprit->task->is_own;
}

static void of_quota(const struct grounds *grounds)
{
    const struct wt_resources *resources = grounds->resources;
    double tenths = 10 * resources->quota_cpus, busy = resources->busy_threads,
           fit = resources->threads_that_fit;
    if (!is_own(grounds))
        return;
    g_string_printf(grounds->evidence, "quota %s CPU",
                    WT_FIXED(resources->quota_cpus, fabs(tenths - round(tenths)) < 0.05 ? 1 : 2));
    if (busy > 0)
        g_string_append_printf(grounds->evidence, ", %.0f busy thread%s", busy, WT_PLURAL(busy));
    if (busy > fit)
        g_string_printf(grounds->advice, "Raise the quota or use %.0f thread%s.", fit,
                        WT_PLURAL(fit));
}

static void of_own_threads(const struct grounds *grounds, struct wt_cpu_shortage shortage)
{
    const struct wt_resources *resources = grounds->resources;
    double busy = resources->busy_threads,
           cpus = shortage.pinned_to ? shortage.pinned_to : resources->allowed_cpus;
    double fit = fmin(resources->threads_that_fit, cpus);
    g_string_printf(grounds->evidence, "its own threads had it, %s most", shortage.rival);
    if (is_own(grounds))
        g_string_append_printf(grounds->evidence, "; %s busy thread%s on %s CPU%s", WT_NUMBER(busy),
                               WT_PLURAL(busy), WT_NUMBER(cpus), WT_PLURAL(cpus));
    if (is_own(grounds) && !shortage.pinned_to &&
        cpus < grounds->findings->run->evidence.limits.online_cpus)
        g_string_append(grounds->evidence, ", by its affinity");
    if (shortage.pinned_to)
        g_string_assign(grounds->advice,
                        "Allow it more CPUs: look for taskset, a cpuset or a pinning option.");
    else if (wt_run_is_frames(grounds->findings->run) || !is_own(grounds))
        g_string_assign(grounds->advice, "Use fewer workers, or lower their priority.");
    else if (busy > fit)
        g_string_printf(grounds->advice, "Use %.0f thread%s, or allow more CPUs.", fit,
                        WT_PLURAL(fit));
    else
        g_string_assign(grounds->advice, "Pin its threads to separate CPUs.");
}

static void of_run_queue(const struct grounds *grounds)
{
    struct wt_cpu_shortage shortage = wt_finding_cpu_shortage(grounds->findings, grounds->finding);
    GString *evidence = grounds->evidence, *advice = grounds->advice;
    switch (shortage.reason) {
    case WT_CPU_UNKNOWN:
        return;
    case WT_CPU_WAKING:
        g_string_assign(evidence, "in many short waits for an idle CPU to wake");
        g_string_assign(advice, "Hand work to other threads less often, or use fewer threads.");
        return;
    case WT_CPU_IDLE_POLICY:
        g_string_printf(evidence, "it runs under SCHED_IDLE, so %s, pid %u, always came first",
                        shortage.rival, shortage.rival_pid);
        g_string_assign(
            advice,
            "Give it the normal policy (chrt --other -p 0 PID), and find what set that one.");
        break;
    case WT_CPU_REAL_TIME:
        g_string_printf(evidence,
                        "%s, pid %u, had it under a real-time policy, SCHED_FIFO or SCHED_RR",
                        shortage.rival, shortage.rival_pid);
        g_string_assign(advice, "Move that task to other CPUs, or give it the normal policy.");
        break;
    case WT_CPU_NICE:
        g_string_printf(evidence, "it has nice %d, and %s, pid %u, had the CPU at nice %d",
                        shortage.nice, shortage.rival, shortage.rival_pid, shortage.rival_nice);
        g_string_assign(
            advice, "Even out their priority with renice, or move one of the two to other CPUs.");
        break;
    case WT_CPU_NEIGHBOUR:
        g_string_printf(evidence, "a neighbour had it: %s, pid %u", shortage.rival,
                        shortage.rival_pid);
        g_string_assign(advice,
                        "Move one of the two to other CPUs, or lower the neighbour's priority.");
        break;
    case WT_CPU_TRACER:
        g_string_assign(evidence,
                        "the tracer itself had it, as it does at first to read the symbols");
        g_string_assign(advice,
                        "Capture for longer, or keep the tracer to a spare CPU with taskset.");
        break;
    case WT_CPU_OWN_THREADS:
        of_own_threads(grounds, shortage);
    }
    if (shortage.pinned_to)
        g_string_append_printf(evidence,
                               "; its affinity keeps it pinned to %u CPU%s while others idle",
                               shortage.pinned_to, WT_PLURAL(shortage.pinned_to));
}

/* mlock is never the advice: under a limit, it gets the process killed. */
static bool of_memory_limit(const struct grounds *grounds)
{
    const struct wt_memory *memory = &grounds->findings->run->evidence.memory;
    double more = grounds->resources->wanted_bytes - memory->limit;
    bool is_pressed =
        grounds->finding->cause == WT_CAUSE_RECLAIM || grounds->finding->cause == WT_CAUSE_SWAP;
    if (!is_own(grounds) || !(more > 0 || (is_pressed && memory->was_full)))
        return false;
    g_string_printf(grounds->advice,
                    "Its cgroup is at its memory limit of %.0f MiB, so the kernel evicts what it "
                    "is about to use. Raise the limit",
                    memory->limit / MIB);
    g_string_append_printf(grounds->advice, more > 0 ? " by about %.0f MiB." : ".",
                           ceil(more / MIB));
    return true;
}

static void of_disk(const struct grounds *grounds)
{
    const struct wt_resources *resources = grounds->resources;
    if (resources->file_bytes > 0) {
        g_string_printf(grounds->evidence, "it read %s of the model file, and %s came from disk",
                        WT_BYTES(resources->file_bytes), WT_BYTES(resources->disk_bytes));
        g_string_assign(grounds->advice, "Keep the file in the page cache: free memory, see that "
                                         "nothing drops the cache, or enlarge the RAM tier.");
    } else if (!grounds->culprit || (resources->disk_bytes >= MIB && is_own(grounds))) {
        g_string_printf(grounds->evidence, "%s came from disk", WT_BYTES(resources->disk_bytes));
    }
    const struct wt_memory *memory = &grounds->findings->run->evidence.memory;
    if (memory->was_full && resources->disk_bytes > memory->limit)
        g_string_printf(grounds->advice,
                        "Its cgroup is at its memory limit of %.0f MiB, which the page cache "
                        "counts against. Raise the limit.",
                        memory->limit / MIB);
}

static void of_page_faults(const struct grounds *grounds)
{
    const struct wt_resources *resources = grounds->resources;
    const struct wt_file_time *file = WT_FIRST(resources->files, struct wt_file_time);
    if (!is_own(grounds))
        return;
    g_string_printf(grounds->evidence, "%s major and %s minor faults, %s from disk",
                    WT_NUMBER(resources->major_faults), WT_NUMBER(resources->minor_faults),
                    WT_BYTES(resources->disk_bytes));
    if (file)
        g_string_append_printf(grounds->evidence, ", most of the time in %s",
                               file->path ? file->path : "anonymous memory");
    if (of_memory_limit(grounds) || !file || grounds->finding->cause != WT_CAUSE_PAGE_FAULT)
        return;
    if (!file->path)
        g_string_assign(grounds->advice, "Allocate and touch that memory ahead, and use it again.");
    else if (file->size > 0 && file->disk_bytes > 1.5 * file->size)
        g_string_assign(
            grounds->advice,
            "The file came from disk more than once, so something evicts it: free some memory.");
    else if (file->major > 0)
        g_string_assign(
            grounds->advice,
            "The page cache was cold: read the file ahead, with MAP_POPULATE or madvise.");
}

/* Without a path, the stack of the loop's own thread is all that there is. */
static void of_place(const struct grounds *grounds)
{
    const struct wt_finding *finding = grounds->finding;
    struct wt_stack stack = finding->slow ? finding->slow->stack : (struct wt_stack){0};
    WT_EACH (const struct wt_place, wait, grounds->findings->waits) {
        uint32_t cause = wait->state == WT_CAUSE_WAIT ? WT_CAUSE_LOCK : wait->state;
        if (finding->shape == WT_SHAPE_STEADY && cause == finding->cause) {
            stack = wait->stack;
            break;
        }
    }
    if (stack.depth)
        g_string_printf(grounds->evidence, "in %s", WT_IN_MODULE(wt_stack_place(stack)));
}

static void of_event(const struct grounds *grounds)
{
    const struct wt_slow *slow = grounds->finding->slow;
    const struct wt_event *item = slow && slow->of->digest ? slow->of->digest->items : NULL;
    if (!item || !item->type)
        return;
    g_string_printf(grounds->evidence, "%s took %s ms", WT_ITEM_LABEL(item),
                    WT_US_AS_MS(wt_event_us(item)));
    if (grounds->finding->shape == WT_SHAPE_STEADY)
        g_string_append_printf(grounds->evidence, " in %s", WT_SPAN_NAME(slow->of));
}

static void of_compile_queue(const struct grounds *grounds)
{
    const struct wt_slow *slow = grounds->finding->slow;
    if (!slow || !slow->queued)
        return;
    g_string_printf(grounds->evidence, "shader %s waited %s ms and compiled in %s ms",
                    WT_HASH(slow->queued->hash),
                    WT_US_AS_MS(wt_elapsed_us(slow->queued->submitted_us, slow->queued->start_us)),
                    WT_US_AS_MS(wt_job_us(slow->queued)));
    if (slow->ahead)
        g_string_append_printf(grounds->evidence, ", behind %s %s, which took %s ms",
                               wt_job_kind_name(slow->ahead->kind), WT_HASH(slow->ahead->hash),
                               WT_US_AS_MS(wt_job_us(slow->ahead)));
}

static void of_transition(const struct grounds *grounds, const struct wt_late_wait *wait)
{
    g_string_printf(grounds->evidence,
                    "a stall of %s ms followed %s at draw %" PRIu64 ", pipeline %s",
                    WT_US_AS_MS(wait->us), WT_TRANSITION(&wait->transition), wait->transition.draw,
                    WT_HASH(wait->transition.pipeline_hash));
    g_string_assign(grounds->advice,
                    "The driver may compile at first use: draw with a new pipeline once, off the "
                    "render thread, before switching to it.");
}

static const char *advice_for_path(const struct grounds *grounds)
{
    const struct wt_culprit *culprit = grounds->culprit;
    if (culprit->ending == WT_ENDED_UNSEEN)
        return "Capture for longer: it is watched from its first wake-up on.";
    if (culprit->counts_as == WT_CAUSE_LOCK && culprit->n_hops)
        return "Do that without holding the lock.";
    if (culprit->counts_as == WT_CAUSE_KERNEL_LOCK)
        return wt_cause(WT_CAUSE_KERNEL_LOCK)->advice;
    if (g_str_has_prefix(culprit->task->thread, "llvmpipe"))
        return "That is Mesa's software renderer: give it a GPU's driver, or draw less.";
    if (!culprit->task->is_own)
        return "Fix that process, or do not wait for it in the loop.";
    const struct wt_function *grown = &grounds->finding->blame->function;
    if (culprit->cause == WT_CAUSE_ON_CPU && grown->usual_ms >= grown->ms &&
        grounds->finding->usual_ms > 0)
        return "That is its usual work, only slower: it had more to do, or the CPU did less, as "
               "on a shared core or at a lower clock.";
    if (culprit->cause == WT_CAUSE_ON_CPU)
        return grounds->finding->shape == WT_SHAPE_CRAWL
                   ? "Make that work cheaper; `wtrace profile` shows all of it."
                   : "Make that work cheaper, or spread it out.";
    return culprit->n_hops ? "Keep that call off the path that the loop waits for."
                           : wt_cause(culprit->cause)->advice;
}

static void gather(const struct grounds *grounds)
{
    const struct wt_finding *finding = grounds->finding;
    uint32_t cause = finding->cause;
    if (finding->slow && finding->slow->after_transition.us)
        of_transition(grounds, &finding->slow->after_transition);
    else if (cause == WT_CAUSE_CPU_THROTTLED)
        of_quota(grounds);
    else if (cause == WT_CAUSE_RUN_QUEUE)
        of_run_queue(grounds);
    else if (cause == WT_CAUSE_DISK)
        of_disk(grounds);
    else if (cause == WT_CAUSE_STOPPED && grounds->culprit && grounds->culprit->by)
        g_string_assign(grounds->advice, "Turn that off, or exempt this program from it.");
    else if (cause == WT_CAUSE_PAGE_FAULT || cause == WT_CAUSE_SWAP ||
             (cause == WT_CAUSE_RECLAIM && grounds->resources->major_faults > 0))
        of_page_faults(grounds);
    else if (cause == WT_CAUSE_RECLAIM)
        of_memory_limit(grounds);
    else if (cause == WT_CAUSE_COMPILE_QUEUE)
        of_compile_queue(grounds);
    else if (wt_is_declared_cause(cause))
        of_event(grounds);
    else if ((cause == WT_CAUSE_ON_CPU || wt_waits_for_a_thread(cause)) && !grounds->culprit)
        of_place(grounds);
    else if (cause == WT_CAUSE_ON_CPU || wt_waits_for_a_thread(cause))
        g_string_assign(grounds->advice, advice_for_path(grounds));
}

/* Whether the chain says more than the cause does. */
static bool is_worth_telling(const struct wt_finding *finding)
{
    const struct wt_blame *blame = finding->blame;
    if (!blame || !blame->culprit ||
        (wt_is_declared_cause(finding->cause) && finding->cause != WT_CAUSE_GPU_WAIT))
        return false;
    uint32_t cause = blame->culprit->cause;
    if (blame->culprit->n_hops || cause == WT_CAUSE_STOPPED)
        return blame->culprit->n_hops || blame->culprit->by;
    return cause != WT_CAUSE_RUN_QUEUE && cause != WT_CAUSE_CPU_THROTTLED &&
           cause != WT_CAUSE_STEAL && (blame->function.at || *blame->culprit->object->call);
}

void wt_append_grounds(GString *text, const struct wt_findings *findings,
                       const struct wt_finding *finding)
{
    const struct wt_blame *blame = finding->blame;
    struct grounds grounds = {findings,
                              &findings->resources,
                              finding,
                              blame ? blame->culprit : NULL,
                              g_string_new(NULL),
                              g_string_new(wt_cause(finding->cause)->advice)};
    gather(&grounds);
    if (finding->zone)
        g_string_append_printf(text, ", in zone `%s`", finding->zone);
    bool tells_chain = blame && is_worth_telling(finding);
    bool is_about_the_end =
        tells_chain && blame->culprit->n_hops && !wt_is_declared_cause(finding->cause);
    if (grounds.evidence->len && !is_about_the_end)
        g_string_append_printf(text, " (%s)", grounds.evidence->str);
    if (tells_chain)
        wt_append_chain(g_string_append(text, ". "), blame);
    if (grounds.evidence->len && is_about_the_end)
        g_string_append_printf(text, " (%s)", grounds.evidence->str);
    g_string_append_printf(text, grounds.advice->len ? ". %s" : ".", grounds.advice->str);
    const struct wt_location *at = tells_chain ? blame->function.at : NULL;
    if (at && !at->is_named && !at->is_runtime && *at->module)
        g_string_append_printf(
            text, " For its name, install the debug symbols of %s and capture again.", at->module);
    g_string_free(grounds.evidence, TRUE);
    g_string_free(grounds.advice, TRUE);
}
