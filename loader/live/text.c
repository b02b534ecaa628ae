/* The lines as text. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "format/printable.h"
#include "loader/live/lines.h"

static void print_target(const struct wt_ctx_capture *target)
{
    printf("%s (pid %u%s%s)", WT_PRINTABLE(target->comm, SIZE_MAX), target->pid,
           *target->unit ? ", in " : "", WT_PRINTABLE(target->unit, SIZE_MAX));
}

static void print_label(const struct wt_line_origin *origin)
{
    printf("%7.1f s%s", origin->seconds, origin->target && origin->among ? "  " : "");
    if (origin->target && origin->among == WT_ONE_OF_MANY)
        print_target(origin->target);
    else if (origin->target && origin->among)
        printf("#%zu", origin->loop + 1);
}

static void print_causes(const struct wt_account *account)
{
    uint32_t order[WT_MAX_CAUSES], count = wt_rank_causes(account, order);
    double wall = wt_account_ms(account);
    for (uint32_t i = 0; i < MIN(count, 2) && (!i || account->ms[order[i]] >= 0.05 * wall); i++)
        printf("%s%s %.0f%%", i ? ", " : "  ", wt_cause(order[i])->name,
               100 * account->ms[order[i]] / wall);
}

static void print_blame(const struct wt_blame *blame)
{
    const struct wt_culprit *culprit = blame->culprit;
    if (culprit->by)
        printf("  because of %s (pid %u)", culprit->by->process, culprit->by->pid);
    else if (culprit->n_hops)
        printf("  waiting for %s",
               culprit->task->is_own ? culprit->task->thread : culprit->task->process);
    if (!culprit->by && blame->function.at)
        printf("  at %s (%s)", blame->function.at->function, blame->function.at->module);
}

static void print_outlier(const struct wt_line_origin *origin, const struct wt_outlier *outlier)
{
    double ms = wt_to_ms(wt_span_ns(outlier->span));
    print_label(origin);
    if (outlier->window)
        printf("  slow window %d of request %d: %.1f ms, in %s", outlier->window->win,
               outlier->window->req, ms, outlier->phase);
    else
        printf("  slow frame %" PRIu64 ": %.1f ms", outlier->span->number, ms);
    if (outlier->account)
        print_causes(outlier->account);
    if (outlier->blame)
        print_blame(outlier->blame);
    putchar('\n');
}

static void print_second(const struct wt_line_origin *origin, const struct wt_second *second)
{
    print_label(origin);
    if (!origin->target) {
        puts(origin->among == WT_ONE_OF_MANY
                 ? "  no window or frame in any process"
                 : "  no window or frame: the target is idle, or stuck since before the attach");
        return;
    }
    bool of_frames = origin->target->trace_kind == WT_TRACE_ROWS;
    printf("  %7.1f %s/s", (double)second->spans / second->seconds,
           of_frames ? "frames" : "windows");
    if (!of_frames)
        printf("  %7.1f tokens/s", (double)second->tokens / second->seconds);
    if (second->spans)
        printf("  p50 %6.2f ms  p99 %6.2f ms", second->p50_ms, second->p99_ms);
    if (second->has_causes)
        print_causes(&second->account);
    if (second->prompt_ms > 0)
        printf("  (%.0f ms of prompts)", second->prompt_ms);
    if (second->untold_outliers)
        printf("  (%" PRIu64 " more outliers)", second->untold_outliers);
    if (second->lost)
        printf("  (%" PRIu64 " lost)", second->lost);
    putchar('\n');
}

static void print_incident(const struct wt_judged_excerpt *excerpt)
{
    const char *verdict = json_object_get_string(json_object_object_get(excerpt->why, "verdict"));
    printf("%s: %s", WT_PRINTABLE(excerpt->traces[excerpt->main_trace], SIZE_MAX),
           excerpt->incident.reason);
    if (excerpt->target.pid) {
        printf(" in ");
        print_target(&excerpt->target);
    }
    printf(". %s\n", verdict
                         ? verdict
                         : "There is no verdict: `wtrace`, beside the tracer, could not read it.");
}

const struct wt_lines wt_text_lines = {print_second, print_outlier, NULL, print_incident};
