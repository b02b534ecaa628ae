/* The text of `wtrace diff`. */
#include <inttypes.h>

#include "format/printable.h"
#include "reader/diff/diff.h"
#include "reader/output/figures.h"
#include "reader/output/table.h"
#include "reader/why/why.h"

static struct wt_table new_changes(void)
{
    return wt_table_new("<\tA\tB\tB - A\tof A", 20);
}

static void add_change(struct wt_table *table, const char *name, const struct wt_change *change)
{
    if (wt_change_exists(change))
        wt_table_add(table, "%s\t%s\t%s\t%s\t%s", WT_NAME_OR_NUMBER(name, change->number),
                     WT_NUMBER(change->a), WT_NUMBER(change->b), WT_SIGNED(change->delta),
                     wt_or_dash(WT_PERCENT(change->delta / change->a)));
}

static void print_changes(FILE *out, const char *title, const char *unit, const GArray *changes)
{
    struct wt_table table = new_changes();
    WT_EACH (const struct wt_change, change, changes)
        add_change(&table, change->name, change);
    wt_table_print(&table, out, "%s, ms%s", title, unit);
}

static void print_main(FILE *out, const struct wt_diff *diff, const char *unit)
{
    struct wt_change change = diff->main;
    fprintf(out, "\nms%s: %s → %s, %s (95%% interval %s to %s)\n", unit, WT_FIGURE(change.a),
            WT_FIGURE(change.b), WT_SIGNED(change.delta), WT_SIGNED(change.delta - diff->margin),
            WT_SIGNED(change.delta + diff->margin));
}

static void print_causes(FILE *out, const struct wt_diff *diff, const char *unit)
{
    print_changes(out, "By cause", unit, diff->causes);
    print_changes(out, "By function on the CPU", unit, diff->functions);
    wt_print_culprits(out, "Culprits with more time in B", diff->grown);
    wt_print_culprits(out, "Culprits with more time in A", diff->shrunk);
}

static void print_sizes(FILE *out, const struct wt_diff *diff)
{
#define BOTH_(STYLE, a_value, b_value) wt_or_dash(STYLE(a_value)), wt_or_dash(STYLE(b_value))
    struct wt_table table = wt_table_new("T\twindows\tms/window\tacceptance\tms/token", 20);
    for (int i = 0; i < WT_PROMPT_GROUP; i++) {
        const struct wt_tally *a = &diff->runs[0]->windows.groups[i].tally,
                              *b = &diff->runs[1]->windows.groups[i].tally;
        if (a->windows || b->windows)
            wt_table_add(&table, "%d\t%" PRIu64 " / %" PRIu64 "\t%s / %s\t%s / %s\t%s / %s",
                         diff->runs[!a->windows]->windows.groups[i].least_T, a->windows, b->windows,
                         BOTH_(WT_FIGURE, a->ms / (double)a->windows, b->ms / (double)b->windows),
                         BOTH_(WT_PERCENT, wt_tally_acceptance(a), wt_tally_acceptance(b)),
                         BOTH_(WT_FIGURE, a->ms / wt_tally_tokens(a), b->ms / wt_tally_tokens(b)));
    }
    wt_table_print(&table, out, "By window size, A / B");
}

static void print_windows(FILE *out, const struct wt_diff *diff)
{
    const struct wt_window_diff *windows = &diff->windows;
    print_main(out, diff, " a token");
    fprintf(out,
            "  from the cost of a window: %s (%s → %s ms)\n  from acceptance: %s (%s → %s tokens a "
            "window)\n",
            WT_SIGNED(windows->by_cost), WT_FIGURE(windows->ms_per_window.a),
            WT_FIGURE(windows->ms_per_window.b), WT_SIGNED(windows->by_acceptance),
            WT_FIXED(windows->tokens_per_window.a, 2), WT_FIXED(windows->tokens_per_window.b, 2));
    if (wt_change_exists(&windows->first_token))
        fprintf(out, "ms a prompt: %s → %s\n", WT_FIGURE(windows->first_token.a),
                WT_FIGURE(windows->first_token.b));
    struct wt_table table = new_changes();
    for (int part = 0; part < WT_N_PARTS; part++)
        add_change(&table, windows->parts[part].name, &windows->parts[part]);
    wt_table_print(&table, out, "By part, ms a token");
    print_changes(out, "By phase", " a token", windows->phases);
    print_causes(out, diff, " a token");
    table = new_changes();
    for (int i = 0; i < WT_N_COUNTS; i++)
        if (wt_is_unequal(windows->counters[i], WT_COUNTER_MOVED))
            add_change(&table, windows->counters[i].name, &windows->counters[i]);
    wt_table_print(&table, out, "Counters that moved, a window");
    print_sizes(out, diff);
}

static void print_frames(FILE *out, const struct wt_diff *diff)
{
    if (wt_diff_has_interval(diff))
        print_main(out, diff, " a frame");
    struct wt_table table = new_changes();
    for (int i = 0; i < WT_N_MEASURES; i++)
        add_change(&table, wt_measure_labels[i], &diff->frames.measures[i]);
    wt_table_print(&table, out, "Frames and compiles");
    print_causes(out, diff, " a frame");
    print_changes(out, "Fence wait in slow frames by finish reason", "", diff->frames.finishes);
    table = wt_table_new("<hash\t<stage\tcompile ms in B", 10);
    WT_EACH (const struct wt_shared_shader, shader, diff->frames.shared)
        wt_table_add(&table, "%s\t%s\t%s", WT_HASH(shader->in_b->hash),
                     wt_or_unknown(wt_stage_name(shader->in_b->stage)),
                     WT_US_AS_MS(shader->compile_us));
    wt_table_print(&table, out, "Shaders compiled in both runs");
}

void wt_print_diff(FILE *out, const struct wt_trace traces[2], const struct wt_diff *diff)
{
    GString *verdict = wt_diff_verdict(diff);
    fprintf(out, "%s\n", verdict->str);
    g_string_free(verdict, TRUE);
    GPtrArray *warnings = wt_diff_warnings(diff);
    for (size_t i = 0; i < warnings->len; i++)
        fprintf(out, "Warning: %s\n", (const char *)warnings->pdata[i]);
    g_ptr_array_unref(warnings);
    fprintf(out, "\nA: %s\nB: %s\n", WT_PRINTABLE(traces[0].source.name, SIZE_MAX),
            WT_PRINTABLE(traces[1].source.name, SIZE_MAX));
    (wt_run_is_frames(diff->runs[0]) ? print_frames : print_windows)(out, diff);
}
