/* The notes under the verdict, on what the capture lacks. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "reader/output/figures.h"
#include "reader/why/verdict.h"

#define LISTED_NOTES 64

static void add_unwatched(GPtrArray *caveats, uint32_t unwatched)
{
    GString *text = g_string_new("Not watched in this capture:");
    for (size_t i = 0; i < WT_N_BASIC_STATES; i++)
        if (unwatched >> wt_basic_states[i] & 1)
            g_string_append_printf(text, " %s,", wt_state_name(wt_basic_states[i]));
    g_ptr_array_add(
        caveats,
        g_string_free(g_string_append(text, " so that time counts under other causes."), FALSE));
}

static const char *note_on_end(uint32_t end)
{
    if (end == WT_END_NOT_YET)
        return "The capture has no end: the tracer still runs, or was killed.";
    if (end == WT_END_WRITE_ERROR)
        return "The capture ended early: a write failed.";
    return end == WT_END_EXCERPT ? "This is a flight recorder's excerpt, so its shares are not "
                                   "those of the whole run."
                                 : NULL;
}

char *wt_describe_gaps(const struct wt_evidence *evidence)
{
    struct wt_blind_time blind = wt_blind_time(evidence);
    if (!blind.longest)
        return NULL;
    double ended_s =
        fmax(wt_to_ms(blind.longest->end_ns) - wt_to_ms(evidence->capture.start_ns), 0) / 1e3;
    char whose[32] = "any process";
    if (blind.longest->pid)
        snprintf(whose, sizeof whose, "process %u", blind.longest->pid);
    return g_strdup_printf("The capture was blind for %s, in %.0f gap%s between new code or a new "
                           "process and the attach; the longest, in %s, ended %.3f s in. Windows "
                           "and frames there are not counted, even as lost.",
                           WT_DURATION(blind.ms), blind.count, WT_PLURAL(blind.count), whose,
                           ended_s);
}

GPtrArray *wt_caveats(const struct wt_findings *findings)
{
    const struct wt_evidence *evidence = &findings->run->evidence;
    const struct wt_ctx_counts *counts = &evidence->counts;
    double without_span = findings->breakdown.without_span;
    GPtrArray *caveats = g_ptr_array_new_with_free_func(g_free);
    if (!evidence->present)
        return caveats;
    if (evidence->capture.watched && findings->unwatched)
        add_unwatched(caveats, findings->unwatched);
    if (counts->lost)
        g_ptr_array_add(
            caveats,
            g_strdup_printf(
                "%" PRIu64 " %s%s got lost and may hide a stall. Capture with a larger --ring-kib.",
                counts->lost, wt_unit_of(findings), WT_PLURAL(counts->lost)));
    if (wt_map_count(&evidence->gaps))
        g_ptr_array_add(caveats, wt_describe_gaps(evidence));
    if (counts->context_lost)
        g_ptr_array_add(caveats,
                        g_strdup_printf("%" PRIu64
                                        " record%s of .ctx got lost, so some evidence is missing.",
                                        counts->context_lost, WT_PLURAL(counts->context_lost)));
    if (without_span > 0)
        g_ptr_array_add(caveats,
                        g_strdup_printf("The .ctx has nothing on %.0f window%s of the trace.",
                                        without_span, WT_PLURAL(without_span)));
    if (note_on_end(counts->end))
        g_ptr_array_add(caveats, g_strdup(note_on_end(counts->end)));
    for (size_t i = 0; i < MIN(wt_map_count(&evidence->notes), LISTED_NOTES); i++)
        g_ptr_array_add(caveats, g_strdup(*(const char **)wt_map_at(&evidence->notes, i)));
    return caveats;
}
