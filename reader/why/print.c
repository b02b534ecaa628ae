/* The text of `wtrace why`. */
#include <inttypes.h>
#include <math.h>

#include "format/printable.h"
#include "reader/frames/items.h"
#include "reader/output/figures.h"
#include "reader/output/stack.h"
#include "reader/output/table.h"
#include "reader/why/chain.h"
#include "reader/why/grounds.h"
#include "reader/why/verdict.h"
#include "reader/why/why.h"
#include "reader/windows/summary.h"

#define SHOWN 5

static const char *place_of(char out[static WT_LOCATION_MAX], struct wt_stack stack)
{
    return wt_or_unknown(wt_format_location(out, wt_stack_place(stack), false));
}
#define PLACE_OF(stack) place_of((char[WT_LOCATION_MAX]){0}, stack)

static void print_causes(FILE *out, const struct wt_findings *findings)
{
    const struct wt_total *all = &findings->breakdown.all;
    struct wt_table table = wt_table_new("<cause\tms\tshare", SIZE_MAX);
    uint32_t order[WT_MAX_CAUSES], count = wt_rank_causes(&all->account, order);
    for (uint32_t i = 0; i < count; i++)
        wt_table_add(&table, "%s\t%.2f\t%s", wt_cause(order[i])->name, all->account.ms[order[i]],
                     WT_PERCENT(all->account.ms[order[i]] / all->ms));
    wt_table_print(&table, out, "Causes over %.0f %s%s, %.2f ms", all->count, wt_unit_of(findings),
                   WT_PLURAL(all->count), all->ms);
}

static void print_phases(FILE *out, const struct wt_window_sums *sums)
{
    struct wt_table table = wt_table_new("<phase\tms\tshare", SIZE_MAX);
    GArray *phases = wt_rank_phases(sums);
    WT_EACH (const struct wt_phase_time, phase, phases)
        wt_table_add(&table, "%s\t%.2f\t%s", phase->name, phase->ms,
                     WT_PERCENT(phase->ms / wt_sums_ms(sums)));
    wt_array_free(&phases);
    wt_table_print(&table, out, "Phases of decoding");
}

static void print_time(FILE *out, const struct wt_findings *findings)
{
    const struct wt_breakdown *breakdown = &findings->breakdown;
    const struct wt_window_stats *windows = &findings->run->windows;
    const struct wt_total *prompts = &breakdown->groups[WT_SPANS_PROMPT].total,
                          *loading = &breakdown->groups[WT_SPANS_LOADING].total;
    if (breakdown->has_kernel || wt_run_is_frames(findings->run))
        print_causes(out, findings);
    else
        print_phases(out, &windows->decode);
    struct wt_table table = wt_table_new("ms\tshare\t<function", SHOWN);
    WT_EACH (const struct wt_function, function, findings->functions)
        wt_table_add(&table, "%.1f\t%s\t%s", function->ms,
                     WT_PERCENT(function->ms / findings->judged.ms), WT_IN_MODULE(function->at));
    wt_table_print(&table, out, "On the CPU, along the critical path");
    table = wt_table_new("ms\tshare\t<zone", (size_t)2 * SHOWN);
    WT_EACH (const struct wt_zone_time, zone, findings->zones)
        wt_table_add(&table, "%.1f\t%s\t%s", zone->ms, WT_PERCENT(zone->ms / findings->judged.ms),
                     zone->name);
    wt_table_print(&table, out, "In each zone, without those inside it");
    if (breakdown->prompt_count > 0) {
        fprintf(out, "\nPrompts, before the first token: %.0f in %.2f ms, %s ms each\n  ",
                breakdown->prompt_count, prompts->ms,
                WT_FIGURE(prompts->ms / breakdown->prompt_count));
        wt_print_causes(out, &prompts->account);
    }
    if (loading->count > 0) {
        fprintf(out, "\nLoading: the first %.0f frame%s, %.2f ms\n  ", loading->count,
                WT_PLURAL(loading->count), loading->ms);
        wt_print_causes(out, &loading->account);
    }
    int sizes = 0;
    for (int i = 0; i < WT_PROMPT_GROUP; i++)
        sizes += windows->groups[i].tally.windows > 0;
    if (sizes > 1)
        wt_print_by_size(out, windows);
}

/* Whether a cause took enough time for its evidence to be worth the reader's. */
static bool matters(const struct wt_findings *findings, uint32_t cause)
{
    const struct wt_slow *longest = WT_FIRST(findings->slow, struct wt_slow);
    const struct wt_account *accounts[] = {
        &findings->breakdown.all.account,
        &findings->breakdown.groups[WT_SPANS_PROMPT].total.account,
        longest ? &longest->of->account : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(accounts); i++)
        if (accounts[i] && accounts[i]->ms[cause] > 0.02 * wt_account_ms(accounts[i]))
            return true;
    return false;
}

static void print_threads(FILE *out, const struct wt_findings *findings)
{
    const struct wt_resources *resources = &findings->resources;
    const struct wt_ctx_limits *limits = &findings->run->evidence.limits;
    struct wt_table table =
        wt_table_new("tid\t<name\ton_cpu\trun_queue\tthrottled\tdisk\tpage_fault", 16);
    WT_EACH (const struct wt_thread_time, thread, resources->threads)
        wt_table_add(&table, "%u\t%s\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f", thread->tid, thread->name,
                     thread->ms[WT_CAUSE_ON_CPU], thread->ms[WT_CAUSE_RUN_QUEUE],
                     thread->ms[WT_CAUSE_CPU_THROTTLED], thread->ms[WT_CAUSE_DISK],
                     thread->ms[WT_CAUSE_PAGE_FAULT]);
    wt_table_print(&table, out, "Threads, in ms");
    if (limits->allowed_cpus)
        fprintf(out, "  CPUs allowed: %u of %u (%s); CPU quota: %s\n", limits->allowed_cpus,
                limits->online_cpus, WT_PRINTABLE(limits->affinity, SIZE_MAX),
                limits->quota_us ? WT_FIXED(resources->quota_cpus, 2) : "none");
    if (!matters(findings, WT_CAUSE_RUN_QUEUE))
        return;
    table = wt_table_new("pid\t<name\t<whose\tloop waited\tothers waited", SHOWN);
    WT_EACH (const struct wt_rival_time, rival, resources->rivals)
        wt_table_add(&table, "%u\t%s\t%s\t%.1f\t%.1f", rival->pid, rival->name,
                     rival->is_own ? "its own" : "a neighbour", rival->loop_ms, rival->others_ms);
    wt_table_print(&table, out, "Who had the CPU, in ms");
}

static void print_io(FILE *out, const struct wt_findings *findings)
{
    const struct wt_resources *resources = &findings->resources;
    if (matters(findings, WT_CAUSE_PAGE_FAULT) || matters(findings, WT_CAUSE_SWAP)) {
        struct wt_table table = wt_table_new("major\tminor\tms\tfrom disk\t<file", SHOWN);
        WT_EACH (const struct wt_file_time, file, resources->files)
            wt_table_add(&table, "%.0f\t%.0f\t%.1f\t%s\t%s", file->major, file->minor, file->ms,
                         WT_BYTES(file->disk_bytes), file->path ? file->path : "anonymous memory");
        wt_table_print(&table, out, "Page faults by file");
    }
    if (resources->file_bytes > 0)
        fprintf(out, "\nRead from the model file: %s; from disk: %s\n",
                WT_BYTES(resources->file_bytes), WT_BYTES(resources->disk_bytes));
    else if (resources->disk_bytes > 0)
        fprintf(out, "\nRead from disk: %s\n", WT_BYTES(resources->disk_bytes));
}

static void print_waits(FILE *out, const struct wt_findings *findings)
{
    struct wt_table table;
    if (matters(findings, WT_CAUSE_LOCK) || matters(findings, WT_CAUSE_SLEEP) ||
        matters(findings, WT_CAUSE_WAIT)) {
        table = wt_table_new("ms\ttimes\t<state\t<in", SHOWN);
        WT_EACH (const struct wt_place, wait, findings->waits)
            wt_table_add(&table, "%.1f\t%" PRIu64 "\t%s\t%s", wait->ms, wait->count,
                         wt_state_name(wait->state), PLACE_OF(wait->stack));
        wt_table_print(&table, out, "Where the loop thread blocked");
    }
    table = wt_table_new("<span\tafter ms\t<ended\t<state\t<in", SHOWN);
    WT_EACH (const struct wt_hang, hang, findings->hangs)
        wt_table_add(&table, "%s\t%.0f\t%s\t%s\t%s", wt_span_name(hang->is->span_kind),
                     wt_to_ms(hang->is->time_ns) - wt_to_ms(hang->is->start_ns),
                     hang->ended ? "yes" : "no", wt_state_name(hang->is->state),
                     PLACE_OF(hang->stack));
    wt_table_print(&table, out, "Reported while they hung");
    if (findings->hangs)
        wt_print_stack(out, WT_AT(findings->hangs, struct wt_hang, 0).stack);
}

static void print_events(FILE *out, const struct wt_slow *slow)
{
    const struct wt_slow_span *of = slow->of;
    if (of->record && of->record->is.file_reads)
        fprintf(out, "    %" PRId64 " file read%s of %s\n", of->record->is.file_reads,
                WT_PLURAL(of->record->is.file_reads), WT_BYTES(of->record->is.file_bytes));
    if (of->span.usage.disk_bytes)
        fprintf(out, "    %s from disk, %" PRIu64 " major fault%s\n",
                WT_BYTES(of->span.usage.disk_bytes), of->span.usage.major_faults,
                WT_PLURAL(of->span.usage.major_faults));
    if (of->digest)
        wt_print_items(out, of->digest, 2);
    if (slow->queued && slow->ahead)
        fprintf(out, "    %s ms queued behind %s %s; its own compile took %s ms\n",
                WT_US_AS_MS(wt_elapsed_us(slow->queued->submitted_us, slow->queued->start_us)),
                wt_job_kind_name(slow->ahead->kind), WT_HASH(slow->ahead->hash),
                WT_US_AS_MS(wt_job_us(slow->queued)));
    if (slow->after_transition.us)
        fprintf(out, "    %s ms after %s at draw %" PRIu64 "\n",
                WT_US_AS_MS(slow->after_transition.us),
                WT_TRANSITION(&slow->after_transition.transition),
                slow->after_transition.transition.draw);
}

static void print_culprit(FILE *out, const struct wt_slow *slow)
{
    const struct wt_blame *blame = wt_blame_for(slow->blames, slow->cause);
    const struct wt_slow_stretch *longest = WT_FIRST(slow->off_cpu, struct wt_slow_stretch);
    if (blame && blame->culprit) {
        GString *chain = g_string_new(NULL);
        wt_append_chain(chain, blame);
        if (blame->culprit->by && blame->culprit->cause == WT_CAUSE_RUN_QUEUE)
            wt_append_task(g_string_append(chain, ", behind "), blame->culprit->by);
        fprintf(out, "    %s, for %s.\n", chain->str, WT_DURATION(blame->ms));
        g_string_free(chain, TRUE);
        return;
    }
    if (longest)
        fprintf(out, "    longest off the CPU: %s ms, %s, thread %u\n",
                WT_FIGURE(longest->rank.size), wt_state_name(longest->is.state), longest->is.tid);
    if (longest && wt_stretch_has_rival(longest))
        fprintf(out, "    the CPU was with %s, pid %u\n", WT_PRINTABLE(longest->is.rival, SIZE_MAX),
                longest->is.rival_pid);
    if (slow->hot.ms > 0)
        fprintf(out, "    most on the CPU: %s ms in %s, thread %u\n", WT_FIGURE(slow->hot.ms),
                PLACE_OF(slow->hot.stack), slow->hot.tid);
}

static void print_slow(FILE *out, const struct wt_evidence *evidence, const struct wt_slow *slow)
{
    const struct wt_slow_span *of = slow->of;
    double unix_s = wt_unix_seconds(evidence, of->span.start_ns);
    fprintf(out, "  %s%s", WT_SPAN_NAME(of),
            of->is_loading                                  ? ", loading"
            : of->record && wt_record_is_prompt(of->record) ? ", a prompt"
                                                            : "");
    if (!isnan(unix_s))
        fprintf(out, ", at %s", WT_CLOCK(unix_s));
    fprintf(out, ": %.2f ms", of->rank.size);
    if (!isnan(of->expected_ms))
        fprintf(out, ", typically %s", WT_FIGURE(of->expected_ms));
    if (slow->phase >= 0)
        fprintf(out, "; %s ms in `%s`", WT_FIGURE(slow->phase_ms), wt_phase_names[slow->phase]);
    fputs("\n    ", out);
    wt_print_causes(out, &of->account);
    print_events(out, slow);
    print_culprit(out, slow);
    wt_print_stack(out, slow->stack);
}

void wt_print_why(FILE *out, const struct wt_findings *findings)
{
    GString *verdict = wt_verdict(findings);
    fprintf(out, "%s\n", verdict->str);
    g_string_free(verdict, TRUE);
    GPtrArray *caveats = wt_caveats(findings);
    for (size_t i = 0; i < caveats->len; i++)
        fprintf(out, "Note: %s\n", (const char *)caveats->pdata[i]);
    g_ptr_array_unref(caveats);
    if (wt_is_trouble(findings->main.shape))
        wt_print_culprits(out, "Culprits", findings->main.blames);
    print_time(out, findings);
    print_threads(out, findings);
    print_io(out, findings);
    print_waits(out, findings);
    double count = findings->breakdown.slow_count;
    if (findings->slow)
        fprintf(out, "\n%s%.0f slow or late %s%s\n", count > SHOWN ? "The longest of " : "", count,
                wt_unit_of(findings), WT_PLURAL(count));
    for (size_t i = 0; i < MIN(wt_count(findings->slow), SHOWN); i++)
        print_slow(out, &findings->run->evidence, &WT_AT(findings->slow, struct wt_slow, i));
}
