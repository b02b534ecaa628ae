/* A comparison in sentences: its verdict, its warnings, and the check of --fail-above. */
#include <inttypes.h>
#include <math.h>

#include "reader/diff/diff.h"
#include "reader/message.h"
#include "reader/output/figures.h"
#include "reader/why/chain.h"

#define WRITE(...) g_string_append_printf(text, __VA_ARGS__)

/* The counters that bear on a verify pass: reads from the file, and hits in VRAM. */
static void write_reads(GString *text, const struct wt_window_diff *windows)
{
    static const struct {
        int counter;
        const char *label;
    } shown[] = {{WTRACE_FILE_READS, "file reads"}, {WTRACE_VRAM_HITS, "VRAM hits"}};
    int said = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        struct wt_change change = windows->counters[WT_COUNT_INDEX(shown[i].counter)];
        if (!(change.a + change.b > 0))
            continue;
        WRITE("%s%s", said++ ? "; " : " (", shown[i].label);
        if (wt_is_unequal(change, WT_COUNTER_MOVED))
            WRITE(" %.1f → %.1f a window", change.a, change.b);
        else
            WRITE(" unchanged");
    }
    WRITE("%s", said ? ")" : "");
}

static void write_culprit(GString *text, const struct wt_diff *diff, const char *unit)
{
    const struct wt_change *cause = WT_FIRST(diff->causes, struct wt_change);
    bool is_slower = diff->main.delta > 0;
    const struct wt_blame *blame =
        WT_FIRST(is_slower ? diff->grown : diff->shrunk, struct wt_blame);
    if (cause && cause->delta / diff->main.delta >= 0.25)
        WRITE(" By cause, the largest change is %s, %s ms a %s.", cause->name,
              WT_SIGNED(cause->delta), unit);
    if (!blame || !blame->culprit || blame->ms < 0.25 * diff->main.size)
        return;
    WRITE(" The largest culprit, with %s ms more in %s: ", WT_FIGURE(blame->ms),
          is_slower ? "B" : "A");
    wt_append_chain(text, blame);
    if (blame->culprit->by && blame->culprit->cause == WT_CAUSE_RUN_QUEUE)
        wt_append_task(g_string_append(text, ", behind "), blame->culprit->by);
    WRITE(".");
}

static void write_decoding(GString *text, const struct wt_diff *diff)
{
    static const char *const places[] = {"in verify", "at the boundary", "elsewhere"};
    const struct wt_window_diff *windows = &diff->windows;
    double delta = diff->main.delta;
    WRITE(delta < 0 ? "B saves %s ms a token" : "B costs %s ms more a token",
          WT_FIGURE(fabs(delta)));
    for (int part = 0, said = 0; part < WT_N_PARTS; part++) {
        double share = (windows->parts[part].b - windows->parts[part].a) / delta;
        if (fabs(share) < 0.02)
            continue;
        WRITE("%s %s %s", said++ ? "," : ":", WT_PERCENT(share), places[part]);
        if (part == WT_PART_VERIFY)
            write_reads(text, windows);
    }
    WRITE(".");
    if (fabs(windows->by_acceptance / delta) >= 0.05)
        WRITE(" Acceptance accounts for %s ms (%.2f → %.2f tokens a window), and the cost of a "
              "window for %s ms.",
              WT_SIGNED(windows->by_acceptance), windows->tokens_per_window.a,
              windows->tokens_per_window.b, WT_SIGNED(windows->by_cost));
    write_culprit(text, diff, "token");
}

static void write_windows(GString *text, const struct wt_diff *diff)
{
    struct wt_change change = diff->main, first = diff->windows.first_token;
    if (diff->windows.first_token_moved)
        WRITE("B's first token comes %s: its prompts take %s ms, and A's %s. ",
              first.delta > 0 ? "later" : "sooner", WT_FIGURE(first.b), WT_FIGURE(first.a));
    if (isnan(change.delta))
        WRITE("Nothing to compare: a run decoded no token.");
    else if (!wt_diff_has_interval(diff))
        WRITE("Too few windows to tell a change from noise: %s → %s ms a token.",
              WT_FIGURE(change.a), WT_FIGURE(change.b));
    else if (!wt_diff_is_measurable(diff))
        WRITE("There is no measurable difference%s: %s → %s ms a token.",
              diff->windows.first_token_moved ? " after that" : "", WT_FIGURE(change.a),
              WT_FIGURE(change.b));
    else if (diff->windows.first_token_moved && first.delta > 0 && change.delta < 0)
        WRITE("Only the tokens after it are faster: %s → %s ms each.", WT_FIGURE(change.a),
              WT_FIGURE(change.b));
    else
        write_decoding(text, diff);
}

/* A wait that only moved to another reason is no gain. */
static void write_finishes(GString *text, const GArray *finishes)
{
    const struct wt_change *first = WT_FIRST(finishes, struct wt_change);
    if (!first || first->size < 1)
        return;
    WRITE(" Fence waits changed most for %s, %s ms", WT_NAME_OR_NUMBER(first->name, first->number),
          WT_SIGNED(first->delta));
    if (finishes->len > 1 && first[1].delta / first->delta <= -0.25)
        WRITE(", while %s went the other way, %s ms",
              WT_NAME_OR_NUMBER(first[1].name, first[1].number), WT_SIGNED(first[1].delta));
    WRITE(".");
}

static void write_frames(GString *text, const struct wt_diff *diff)
{
    const struct wt_frame_diff *frames = &diff->frames;
    struct wt_change slow = frames->measures[WT_MEASURE_SLOW_FRAMES],
                     slow_ms = frames->measures[WT_MEASURE_SLOW_MS],
                     p99 = frames->measures[WT_MEASURE_P99_MS];
    WRITE("B has %.0f slow frame%s and A %.0f (%.0f → %.0f ms in them).", slow.b, WT_PLURAL(slow.b),
          slow.a, slow_ms.a, slow_ms.b);
    if (wt_diff_has_interval(diff))
        WRITE(" p99 %s → %s ms; the mean frame", WT_FIGURE(p99.a), WT_FIGURE(p99.b));
    if (wt_diff_is_measurable(diff)) {
        WRITE(" %s → %s ms.", WT_FIGURE(diff->main.a), WT_FIGURE(diff->main.b));
        write_culprit(text, diff, "frame");
    } else if (wt_diff_has_interval(diff)) {
        WRITE(" shows no measurable difference.");
    }
    write_finishes(text, frames->finishes);
    if (frames->shared_count)
        WRITE(" %" PRIu64 " of B's %.0f shader%s had been compiled in A too: if B should have "
              "found them cached, the cache did not persist.",
              frames->shared_count, frames->shaders.b, WT_PLURAL(frames->shaders.b));
}

GString *wt_diff_verdict(const struct wt_diff *diff)
{
    GString *text = g_string_new(NULL);
    (wt_run_is_frames(diff->runs[0]) ? write_frames : write_windows)(text, diff);
    return text;
}

#define WARN(...) g_ptr_array_add(warnings, g_strdup_printf(__VA_ARGS__))

static void warn_of_frames(GPtrArray *warnings, const struct wt_diff *diff)
{
    struct wt_change shaders = diff->frames.shaders,
                     warm = diff->frames.measures[WT_MEASURE_WARM_MODULES];
    uint64_t slow_us[] = {diff->runs[0]->evidence.capture.slow_us,
                          diff->runs[1]->evidence.capture.slow_us};
    if (diff->frames.is_one_cold)
        WARN("One run seems to have had a warm shader cache and the other a cold one: A compiled "
             "%.0f shader%s and loaded %.0f, B compiled %.0f and loaded %.0f.",
             shaders.a, WT_PLURAL(shaders.a), warm.a, shaders.b, warm.b);
    if (isnan(diff->frames.measures[WT_MEASURE_ALL_FRAMES].delta))
        WARN("Without a .ctx for each run, nothing shows that they drew the same frames.");
    else if (slow_us[0] != slow_us[1])
        WARN("The runs have different thresholds for a slow frame: %s ms in A and %s ms in B.",
             WT_US_AS_MS(slow_us[0]), WT_US_AS_MS(slow_us[1]));
}

GPtrArray *wt_diff_warnings(const struct wt_diff *diff)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    bool of_frames = wt_run_is_frames(diff->runs[0]);
    struct wt_change work =
        of_frames ? diff->frames.measures[WT_MEASURE_ALL_FRAMES] : diff->windows.tokens;
    uint64_t lost[] = {diff->runs[0]->evidence.counts.lost, diff->runs[1]->evidence.counts.lost};
    if (diff->is_unequal_work)
        WARN("The runs did unequal work: %.0f %s in A and %.0f in B.", work.a,
             of_frames ? "frames" : "tokens", work.b);
    if (of_frames)
        warn_of_frames(warnings, diff);
    if (diff->windows.is_one_cold)
        WARN("One run had a cold page cache and the other a warm one: %s came from disk in A and "
             "%s in B.",
             WT_BYTES(diff->windows.disk_bytes.a), WT_BYTES(diff->windows.disk_bytes.b));
    if (lost[0] || lost[1])
        WARN("The captures lost %s: %" PRIu64 " in A and %" PRIu64 " in B.",
             of_frames ? "frames" : "windows", lost[0], lost[1]);
    return warnings;
}

int wt_diff_check(const struct wt_diff *diff, double percent)
{
    struct wt_change worse = wt_diff_regression(diff, percent);
    if (worse.name)
        return wt_fail("B is worse by more than %g%%: %s went from %.4g to %.4g", percent,
                       worse.name, worse.a, worse.b);
    if (!wt_run_is_frames(diff->runs[0]) && !wt_diff_has_interval(diff))
        return wt_fail("--fail-above cannot judge: a run has too few windows that emit tokens");
    return 0;
}
