/* Compares two window traces by their ms per emitted token. Prompt windows are left out. */
#include <math.h>

#include "reader/diff/bootstrap.h"
#include "reader/diff/pair.h"
#include "reader/output/say.h"

#define MOVED 0.02 /* a counter that changes by less has not moved */
#define COLD_BYTES (4.0 * 1024 * 1024)

enum part {
    VERIFY,
    BOUNDARY,
    OTHER,
    N_PARTS
};

static const struct {
    const char *key, *place;
} parts[] = {{"verify", "in verify"}, {"boundary", "at the boundary"}, {"other", "elsewhere"}};

/* One run's decoding. */
struct side {
    double windows, tokens, ms, part_ms[N_PARTS];
};

static const struct wt_window_sums *sums_of(const struct wt_pair *pair, int run)
{
    return &pair->study[run]->windows.decode;
}

static double phase_ms(const struct wt_pair *pair, int run, int phase)
{
    return wt_sums_phase(sums_of(pair, run), pair->study[run]->trace, phase);
}

static struct side side_of(const struct wt_pair *pair, int run)
{
    const struct wt_window_sums *sums = sums_of(pair, run);
    struct side side = {(double)sums->windows, wt_sums_tokens(sums), wt_sums_ms(sums), {0}};
    side.part_ms[VERIFY] = fmax(phase_ms(pair, run, WTRACE_RUN), 0);
    for (int phase = WTRACE_PRE; phase <= WTRACE_TICK; phase++)
        side.part_ms[BOUNDARY] += fmax(phase_ms(pair, run, phase), 0);
    side.part_ms[OTHER] = side.ms - side.part_ms[VERIFY] - side.part_ms[BOUNDARY];
    return side;
}

static struct wt_ratio ms_per_token(const struct wt_bucket *bucket)
{
    return (struct wt_ratio){bucket->sum[WT_VALUE_MS], bucket->sum[WT_VALUE_TOKENS]};
}

/* ms a token = ms a window * windows a token, and each factor's change is weighed by the other's
 * mean, so the two add up to the whole. */
static void put_split(json_object *diff, struct side a, struct side b)
{
    double cost[] = {a.ms / a.windows, b.ms / b.windows};
    double yield[] = {a.windows / a.tokens, b.windows / b.tokens};
    wt_put_change(wt_put(diff, "ms_per_window", wt_object()), cost[0], cost[1]);
    wt_put_change(wt_put(diff, "tokens_per_window", wt_object()), 1 / yield[0], 1 / yield[1]);
    wt_put_number(diff, "split.cost", (cost[1] - cost[0]) * (yield[0] + yield[1]) / 2);
    wt_put_number(diff, "split.acceptance", (yield[1] - yield[0]) * (cost[0] + cost[1]) / 2);
}

static void put_breakdown(json_object *diff, const struct wt_pair *pair, struct side a,
                          struct side b)
{
    double delta = wt_get_number(diff, "ms_per_token.delta");
    json_object *share = wt_put(diff, "share", wt_object());
    json_object *rows = wt_put(diff, "parts", wt_array());
    for (int part = 0; part < N_PARTS; part++) {
        double before = a.part_ms[part] / a.tokens, after = b.part_ms[part] / b.tokens;
        wt_append_change(rows, parts[part].key, before, after);
        wt_put_number(share, parts[part].key, (after - before) / delta + 0.0);
    }
    rows = wt_put(diff, "phases", wt_array());
    for (int phase = 0; phase <= WTRACE_OTHER; phase++)
        wt_append_change(rows, wt_phase_names[phase], phase_ms(pair, 0, phase) / a.tokens,
                         phase_ms(pair, 1, phase) / b.tokens);
    wt_sort_changes(rows);
    double tokens[] = {pair->division[0]->decode.count * a.tokens / a.windows,
                       pair->division[1]->decode.count * b.tokens / b.windows};
    wt_put(diff, "causes", wt_cause_changes(pair, tokens));
}

static double per_window(const struct wt_pair *pair, int run, int counter)
{
    return wt_mean_counter(sums_of(pair, run), pair->study[run]->trace, counter);
}

static void put_counters(json_object *diff, const struct wt_pair *pair)
{
    json_object *rows = wt_put(diff, "counters", wt_array());
    for (int counter = WT_N_SUMS; counter < WTRACE_N_COUNTERS; counter++) {
        double a = per_window(pair, 0, counter), b = per_window(pair, 1, counter);
        json_object *row = wt_append_change(rows, wt_counter_names[counter], a, b);
        if (row)
            wt_put_flag(row, "moved", wt_unequal(a, b, MOVED));
    }
}

static void put_sizes(json_object *diff, const struct wt_pair *pair)
{
    json_object *rows = wt_put(diff, "by_T", wt_array());
    size_t next[] = {0, 0};
    for (;;) {
        json_object *of[2];
        for (int run = 0; run < 2; run++)
            of[run] = json_object_array_get_idx(wt_get(pair->summary[run], "by_T"), next[run]);
        double T = fmin(wt_get_number(of[0], "T"), wt_get_number(of[1], "T"));
        if (isnan(T))
            return;
        json_object *row = wt_append_object(rows);
        wt_put_number(row, "T", T);
        for (int run = 0; run < 2; run++) {
            int has = wt_get_number(of[run], "T") == T;
            wt_put(row, run ? "b" : "a", has ? json_object_get(of[run]) : NULL);
            next[run] += (size_t)has;
        }
    }
}

/* The counters that bear on a verify pass: reads from the file, and hits in VRAM. */
static void say_reads(FILE *out, const struct wt_pair *pair)
{
    static const struct {
        int counter;
        const char *label;
    } shown[] = {{WTRACE_FILE_READS, "file reads"}, {WTRACE_VRAM_HITS, "VRAM hits"}};
    int said = 0;
    for (size_t i = 0; i < WT_COUNT_OF(shown); i++) {
        double a = per_window(pair, 0, shown[i].counter), b = per_window(pair, 1, shown[i].counter);
        if (!(a + b > 0))
            continue;
        fprintf(out, "%s%s", said++ ? "; " : " (", shown[i].label);
        if (wt_unequal(a, b, MOVED))
            fprintf(out, " %.1f → %.1f a window", a, b);
        else
            fputs(" unchanged", out);
    }
    fputs(said ? ")" : "", out);
}

static void say_where(FILE *out, json_object *diff, const struct wt_pair *pair)
{
    int said = 0;
    for (int part = 0; part < N_PARTS; part++) {
        json_object *share = wt_get(wt_get(diff, "share"), parts[part].key);
        if (fabs(json_object_get_double(share)) < 0.02)
            continue;
        wt_say(out, share, said++ ? ", {:%} " : ": {:%} ");
        fputs(parts[part].place, out);
        if (part == VERIFY)
            say_reads(out, pair);
    }
    fputc('.', out);
    double delta = wt_get_number(diff, "ms_per_token.delta");
    if (fabs(wt_get_number(diff, "split.acceptance") / delta) >= 0.05)
        wt_say(out, diff,
               " Acceptance accounts for {split.acceptance:+} ms ({tokens_per_window.a:2} → "
               "{tokens_per_window.b:2} tokens a window), and the cost of a window for "
               "{split.cost:+} ms.");
    if (wt_get_number(diff, "causes.0.delta") / delta >= 0.25)
        wt_say(out, diff,
               " By cause, the largest change is {causes.0.name}, {causes.0.delta:+} ms.");
}

static json_object *verdict(json_object *diff, const struct wt_pair *pair, int measurable)
{
    json_object *change = wt_get(diff, "ms_per_token");
    struct wt_draft draft;
    FILE *out = wt_draft_begin(&draft);
    double delta = wt_get_number(change, "delta");
    if (isnan(delta)) {
        fputs("Nothing to compare: a run decoded no token.", out);
    } else if (measurable < 0) {
        wt_say(out, change,
               "Too few windows to tell a change from noise: {a:f} → {b:f} ms a token.");
    } else if (!measurable) {
        wt_say(out, change, "There is no measurable difference: {a:f} → {b:f} ms a token.");
    } else {
        json_object *size = wt_number(fabs(delta));
        wt_say(out, size, delta < 0 ? "B saves {:f} ms a token" : "B costs {:f} ms more a token");
        json_object_put(size);
        say_where(out, diff, pair);
    }
    return wt_draft_end(&draft);
}

static void warn(json_object *diff, const struct wt_pair *pair, struct side a, struct side b)
{
    wt_put_change(wt_put(diff, "tokens", wt_object()), a.tokens, b.tokens);
    wt_warn_if(diff, wt_unequal(a.tokens, b.tokens, 0.05),
               "The runs did unequal work: {tokens.a} tokens in A and {tokens.b} in B.");
    if (!pair->division[0]->has_kernel || !pair->division[1]->has_kernel)
        return;
    double disk[] = {pair->division[0]->all.disk_bytes, pair->division[1]->all.disk_bytes};
    wt_put_change(wt_put(diff, "disk_bytes", wt_object()), disk[0], disk[1]);
    wt_warn_if(diff,
               fmax(disk[0], disk[1]) >= COLD_BYTES &&
                   wt_unequal(disk[0] / a.tokens, disk[1] / b.tokens, 0.8),
               "One run had a cold page cache and the other a warm one: {disk_bytes.a:B} came from "
               "disk in A and {disk_bytes.b:B} in B.");
}

void wt_compare_windows(json_object *diff, const struct wt_pair *pair)
{
    struct side a = side_of(pair, 0), b = side_of(pair, 1);
    json_object *change = wt_put(diff, "ms_per_token", wt_object());
    wt_put_change(change, a.ms / a.tokens, b.ms / b.tokens);
    int measurable =
        wt_put_interval(change, wt_bootstrap_margin(&pair->study[0]->windows.series,
                                                    &pair->study[1]->windows.series, ms_per_token));
    if (measurable >= 0)
        wt_put_flag(diff, "measurable", measurable);
    wt_put_text(diff, "judged_by", "ms_per_token");
    put_split(diff, a, b);
    put_breakdown(diff, pair, a, b);
    put_counters(diff, pair);
    put_sizes(diff, pair);
    warn(diff, pair, a, b);
    wt_put(diff, "verdict", verdict(diff, pair, measurable));
}
