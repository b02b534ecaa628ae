#include "reader/why/verdict.h"

#include <inttypes.h>
#include <math.h>

#include "reader/output/figures.h"
#include "reader/output/stack.h"
#include "reader/why/grounds.h"
#include "reader/why/serving.h"

#define SHOWN_FUNCTIONS 3
#define SERVING_TOLD 2

struct writer {
    GString *text;
    const struct wt_findings *findings;
    const struct wt_breakdown *breakdown;
    const char *unit, *time; /* "frame" and "frame time" */
};

#define WRITE(writer, ...) g_string_append_printf((writer)->text, __VA_ARGS__)

static void new_sentence(const struct writer *writer)
{
    if (writer->text->len)
        g_string_append_c(writer->text, ' ');
}

static bool is_not_shaders(const struct writer *writer, const struct wt_finding *finding)
{
    return wt_run_draws(writer->findings->run) && !wt_blames_shaders(writer->findings, finding);
}

static const char *clock_at(const struct writer *writer, uint64_t time_ns,
                            char out[static WT_FIGURE_MAX])
{
    const struct wt_evidence *evidence = &writer->findings->run->evidence;
    double unix_s = wt_unix_seconds(evidence, time_ns);
    if (isnan(unix_s))
        snprintf(out, WT_FIGURE_MAX, "%.1f s",
                 fmax(wt_to_ms(time_ns) - wt_to_ms(evidence->capture.start_ns), 0) / 1e3);
    else
        snprintf(out, WT_FIGURE_MAX, "%.8s", WT_CLOCK(unix_s));
    return out;
}
#define CLOCK_AT(writer, time_ns) clock_at(writer, time_ns, (char[WT_FIGURE_MAX]){0})

static void write_share_of_cause(const struct writer *writer, const struct wt_finding *finding)
{
    if (wt_run_is_frames(writer->findings->run) || writer->breakdown->has_kernel)
        WRITE(writer, ", %s of it %s", WT_PERCENT(finding->cause_ms / finding->cost_ms),
              wt_cause(finding->cause)->phrase);
}

static void write_span(const struct writer *writer, const struct wt_slow *slow)
{
    WRITE(writer, "%s took %.1f ms", WT_SPAN_NAME(slow->of), slow->of->rank.size);
    if (!isnan(slow->of->expected_ms))
        WRITE(writer, " against a %s %s",
              writer->breakdown->norm.budget_ms > 0 ? "budget of" : "typical",
              WT_FIGURE(slow->of->expected_ms));
    if (slow->phase >= 0 && (slow->phase != WTRACE_RUN || !writer->breakdown->has_paths))
        WRITE(writer, ", mostly in `%s`", wt_phase_names[slow->phase]);
}

static void write_steady(const struct writer *writer, const struct wt_finding *finding)
{
    WRITE(writer, "%s for %s of %s, %.0f ms", wt_cause(finding->cause)->phrase,
          WT_PERCENT(finding->cause_ms / finding->cost_ms), writer->time, finding->cause_ms);
    const struct wt_slow *slow = finding->slow;
    if (slow && slow->of->account.ms[finding->cause] >= finding->cause_ms / 2)
        WRITE(writer, ", %.0f of them in %s", slow->of->account.ms[finding->cause],
              WT_SPAN_NAME(slow->of));
}

static void write_crawl(const struct writer *writer, const struct wt_finding *finding)
{
    const struct wt_norm *norm = &writer->breakdown->norm;
    WRITE(writer, "evenly slow: a typical %s takes %s ms", writer->unit,
          WT_FIGURE(norm->typical_ms));
    if (norm->budget_ms > 0)
        WRITE(writer, " against a budget of %s", WT_NUMBER(norm->budget_ms));
    write_share_of_cause(writer, finding);
}

static void write_stalls(const struct writer *writer, const struct wt_finding *finding)
{
    const struct wt_breakdown *breakdown = writer->breakdown;
    double late = breakdown->late_count, count = writer->findings->judged.count;
    if (isnan(breakdown->norm.typical_ms))
        WRITE(writer, "the %.0f slow %s%s took %.0f ms", late, writer->unit, WT_PLURAL(late),
              finding->cost_ms);
    else if (finding->shape == WT_SHAPE_UNEVEN)
        WRITE(writer,
              "uneven pacing: %.0f of %.0f %ss take %s and the others %s, which cost %.0f ms", late,
              count, writer->unit, WT_DURATION(finding->slow_ms), WT_DURATION(finding->usual_ms),
              finding->cost_ms);
    else
        WRITE(writer, "stalls in %.0f of %.0f %ss cost %.0f ms", late, count, writer->unit,
              finding->cost_ms);
    write_share_of_cause(writer, finding);
    if (finding->shape == WT_SHAPE_UNEVEN)
        return;
    if (finding->period_ms > 0)
        WRITE(writer, "; they come every %s", WT_DURATION(finding->period_ms));
    if (writer->findings->beat == WT_BEAT_DISPLAY ||
        (writer->findings->beat && breakdown->norm.is_on_a_rate))
        WRITE(writer, "; %.0f refreshes were missed at %.0f Hz", breakdown->missed_beats,
              1e3 / breakdown->norm.pace_ms);
    if (finding->slow) {
        WRITE(writer, "; ");
        write_span(writer, finding->slow);
    }
}

static void write_change(const struct writer *writer, const struct wt_finding *finding)
{
    const struct wt_breakdown *breakdown = writer->breakdown;
    const struct wt_trend *trend = &breakdown->norm.trend;
    double ratio = finding->slow_ms / finding->usual_ms;
    WRITE(writer, ratio < 2 ? "%.0f%% slower" : "%.1f times slower",
          ratio < 2 ? 100 * (ratio - 1) : ratio);
    if (finding->shape == WT_SHAPE_RANGE)
        WRITE(writer, " than in the rest of the capture");
    else if (finding->shape == WT_SHAPE_DRIFT)
        WRITE(writer, " at the end than at the start, in a gradual drift");
    else if (trend->until == trend->count)
        WRITE(writer, " from %s on", CLOCK_AT(writer, breakdown->slower.from_ns));
    else
        WRITE(writer, " from %s to %s", CLOCK_AT(writer, breakdown->slower.from_ns),
              CLOCK_AT(writer, breakdown->slower.to_ns));
    WRITE(writer, ": a %s went from %s to %s ms", writer->unit, WT_FIGURE(finding->usual_ms),
          WT_FIGURE(finding->slow_ms));
    write_share_of_cause(writer, finding);
}

static void write_one_stall(const struct writer *writer, const struct wt_finding *finding)
{
    const struct wt_slow *slow = finding->slow;
    new_sentence(writer);
    WRITE(writer, "%s%s: ", writer->breakdown->stall_count > 1 ? "The worst stall" : "One stall",
          is_not_shaders(writer, finding) ? ", not shaders" : "");
    write_span(writer, slow);
    if (wt_run_is_frames(writer->findings->run) || writer->breakdown->has_kernel)
        WRITE(writer, ", %.0f ms of it %s", slow->of->account.ms[finding->cause],
              wt_cause(finding->cause)->phrase);
    wt_append_grounds(writer->text, writer->findings, finding);
}

static void write_trouble(const struct writer *writer, const struct wt_finding *finding)
{
    if (finding->shape == WT_SHAPE_FREEZE) {
        write_one_stall(writer, finding);
        return;
    }
    new_sentence(writer);
    size_t start = writer->text->len;
    WRITE(writer, "%s", is_not_shaders(writer, finding) ? "Not shaders: " : "");
    if (finding->shape == WT_SHAPE_STEADY)
        write_steady(writer, finding);
    else if (finding->shape == WT_SHAPE_CRAWL)
        write_crawl(writer, finding);
    else if (finding->shape == WT_SHAPE_STALLS || finding->shape == WT_SHAPE_UNEVEN)
        write_stalls(writer, finding);
    else
        write_change(writer, finding);
    writer->text->str[start] = g_ascii_toupper(writer->text->str[start]);
    wt_append_grounds(writer->text, writer->findings, finding);
}

static void write_pace(const struct writer *writer)
{
    const struct wt_norm *norm = &writer->breakdown->norm;
    if (!isnan(norm->typical_ms))
        WRITE(writer, "; a typical %s takes %s ms", writer->unit, WT_FIGURE(norm->typical_ms));
    WRITE(writer, ".");
    if (norm->size_growth > 0)
        WRITE(writer, " Some windows take %s times as long because they hold more tokens.",
              WT_FIXED(norm->size_growth, 1));
}

static void write_bound(const struct writer *writer)
{
    const struct wt_findings *findings = writer->findings;
    const double *ms = findings->judged.account.ms;
    if (!writer->breakdown->has_paths)
        return;
    if (findings->beat == WT_BEAT_DISPLAY || findings->beat == WT_BEAT_LIMITER)
        WRITE(writer, " Its pace bounds it, at %.0f a second",
              1e3 / writer->breakdown->norm.pace_ms);
    else
        WRITE(writer, " The %s bounds it",
              ms[WT_CAUSE_GPU_WAIT] > ms[WT_CAUSE_ON_CPU] ? "GPU" : "CPU");
    size_t shown = 0;
    WT_EACH (const struct wt_function, function, findings->functions) {
        double share = function->ms / findings->judged.ms;
        if (function->at->is_named && share >= 0.05 && shown < SHOWN_FUNCTIONS)
            WRITE(writer, "%s%s (%s)", shown++ ? ", " : "; its time goes to ",
                  function->at->function, WT_PERCENT(share));
    }
    WRITE(writer, ".");
}

static void write_smooth(const struct writer *writer)
{
    const struct wt_total *all = &writer->findings->judged;
    uint32_t cause = wt_largest_cause(&all->account);
    new_sentence(writer);
    WRITE(writer, "%s: %s of %s is spent %s, and %s held up",
          writer->findings->health == WT_HEALTHY ? "Healthy" : "As far as it shows",
          WT_PERCENT(all->account.ms[cause] / all->ms), writer->time, wt_cause(cause)->phrase,
          WT_PERCENT(wt_problem_ms(&all->account) / all->ms));
    write_pace(writer);
    write_bound(writer);
}

static void write_unknown(const struct writer *writer)
{
    const struct wt_window_sums *sums = &writer->findings->run->windows.decode;
    int largest = WTRACE_OTHER;
    for (int phase = 0; phase < WT_N_PHASES; phase++)
        largest = wt_sums_phase(sums, phase) > wt_sums_phase(sums, largest) ? phase : largest;
    new_sentence(writer);
    if (sums->windows)
        WRITE(writer, "By the records alone, %s of decode time is in `%s`",
              WT_PERCENT(wt_sums_phase(sums, largest) / wt_sums_ms(sums)), wt_phase_names[largest]);
    else
        WRITE(writer, "No steady problem shows");
    write_pace(writer);
}

static void write_empty(const struct writer *writer)
{
    const struct wt_evidence *evidence = &writer->findings->run->evidence;
    bool is_rows_alone = wt_run_is_frames(writer->findings->run) && !evidence->present;
    const struct wt_total *prompts = &writer->breakdown->groups[WT_SPANS_PROMPT].total;
    new_sentence(writer);
    if (writer->findings->health == WT_HEALTHY) {
        WRITE(writer,
              "Healthy: it read %.0f prompts in %s, only %s of that held up, and was idle between "
              "them. It generated no tokens.",
              writer->breakdown->prompt_count, WT_DURATION(prompts->ms),
              WT_PERCENT(wt_problem_ms(&prompts->account) / prompts->ms));
        return;
    }
    WRITE(writer, "The trace holds no %s%s%s.", is_rows_alone ? "slow " : "", writer->unit,
          wt_range_is_all(evidence->range) ? "" : " in that time");
    if (writer->breakdown->prompt_count > 0)
        WRITE(writer, " It has only prompts: %.0f, in %s.", writer->breakdown->prompt_count,
              WT_DURATION(writer->breakdown->groups[WT_SPANS_PROMPT].total.ms));
    else if (evidence->present && !evidence->counts.lost && !wt_map_count(&evidence->gaps) &&
             wt_range_is_all(evidence->range))
        WRITE(writer, wt_map_count(&evidence->notes)
                          ? " The notes below say more."
                          : " The target was idle: capture while it works.");
}

static void write_blindness(const struct writer *writer)
{
    const struct wt_findings *findings = writer->findings;
    enum wt_blindness blindness = findings->blindness;
    if (findings->main.shape == WT_SHAPE_EMPTY && blindness != WT_BLIND_LOSS)
        return;
    if (blindness == WT_BLIND_NO_CONTEXT)
        WRITE(writer, "The kernel's causes are not here: capture with `sudo wtrace-bpf --pid N -o "
                      "FILE`, and keep FILE.ctx beside the trace.");
    else if (blindness == WT_BLIND_NO_KERNEL)
        WRITE(writer, "This capture has no kernel causes: take one without --no-kernel.");
    else if (blindness == WT_BLIND_LOSS)
        WRITE(writer,
              "Too much is missing to judge by: %" PRIu64
              " %ss were lost. Capture with a larger --ring-kib.",
              findings->run->evidence.counts.lost, writer->unit);
    else if (blindness == WT_BLIND_GAPS)
        WRITE(writer,
              "Too much is missing to judge by: the capture was blind for %s, while it attached to "
              "new code. Start the program through the tracer, which holds it meanwhile.",
              WT_DURATION(wt_blind_time(&findings->run->evidence).loops_ms));
    else if (blindness == WT_BLIND_UNWATCHED)
        WRITE(writer, "Some causes were not watched, and the notes below say why: capture on a "
                      "kernel that has what they name.");
    else if (blindness == WT_BLIND_TOO_SHORT)
        WRITE(writer, "Too short to judge, with %.0f %s%s: capture for longer.",
              findings->judged.count, writer->unit, WT_PLURAL(findings->judged.count));
}

static void write_ending(const struct writer *writer)
{
    const struct wt_memory *memory = &writer->findings->run->evidence.memory;
    const struct wt_hang *hang = writer->findings->hung;
    if (memory->oom_killed) {
        new_sentence(writer);
        if (memory->limit > 0)
            WRITE(writer,
                  "Killed by the kernel's OOM killer: it ran out of memory under its cgroup's "
                  "limit of %.0f MiB. Raise the limit, or make it use less.",
                  memory->limit / (1 << 20));
        else
            WRITE(writer, "Killed by the kernel's OOM killer: the machine ran out of memory. Free "
                          "some, or make it use less.");
    } else if (hang) {
        new_sentence(writer);
        WRITE(writer,
              "Hung: a %s had not ended when the capture did, %.0f ms after it began (thread %u in "
              "state %s, at %s).",
              wt_span_name(hang->is->span_kind), hang->open_ms, hang->is->tid,
              wt_state_name(hang->is->state),
              hang->stack.depth ? WT_AT_LINE(wt_stack_place(hang->stack)) : "an unknown place");
    }
}

static void write_serving(const struct writer *writer)
{
    for (int kind = 0, told = 0; kind < WT_N_SERVING_KINDS && told < SERVING_TOLD; kind++) {
        const struct wt_serving_finding *finding = &writer->findings->serving.of[kind];
        if (!finding->is_felt && !(finding->is_found && writer->findings->health != WT_UNHEALTHY))
            continue;
        new_sentence(writer);
        wt_append_serving(writer->text, writer->findings, (enum wt_serving_kind)kind);
        told++;
    }
}

static void write_asides(const struct writer *writer)
{
    const struct wt_findings *findings = writer->findings;
    const struct wt_total *prompts = &writer->breakdown->groups[WT_SPANS_PROMPT].total,
                          *loading = &writer->breakdown->groups[WT_SPANS_LOADING].total;
    if (findings->also != WT_NO_CAUSE)
        WRITE(writer, " It is also %s for %s of %s.", wt_cause(findings->also)->phrase,
              WT_PERCENT(findings->judged.account.ms[findings->also] / findings->judged.ms),
              writer->time);
    if (findings->stall) {
        struct wt_finding stall = wt_finding_of_stall(findings->stall);
        write_one_stall(writer, &stall);
    }
    if (findings->prompt_cause != WT_NO_CAUSE) {
        double ms = prompts->account.ms[findings->prompt_cause];
        WRITE(writer, " Prompts spent %s of their time, %.0f ms, %s.", WT_PERCENT(ms / prompts->ms),
              ms, wt_cause(findings->prompt_cause)->phrase);
    }
    if (findings->pause)
        WRITE(writer, " It has been idle since %s, waiting for input.",
              CLOCK_AT(writer, findings->pause->is->start_ns));
    struct wt_blind_time blind = wt_blind_time(&findings->run->evidence);
    bool has_few_spans = findings->judged.count <= 0 || findings->blindness == WT_BLIND_TOO_SHORT;
    if (findings->blindness != WT_BLIND_GAPS &&
        (blind.may_hide_a_span || (has_few_spans && blind.count > 0)))
        WRITE(writer, " It was blind for %s, while it attached to new code.",
              WT_DURATION(blind.ms));
    if (loading->ms >= WT_STALL_MS)
        WRITE(writer, " Loading, in the first %s, is left out of this.", WT_DURATION(loading->ms));
}

GString *wt_verdict(const struct wt_findings *findings)
{
    struct writer writer = {g_string_new(NULL), findings, &findings->breakdown,
                            wt_unit_of(findings),
                            wt_run_is_frames(findings->run) ? "frame time" : "decode time"};
    write_blindness(&writer);
    if (findings->run->request) {
        new_sentence(&writer);
        wt_append_request(writer.text, findings->run->request);
    }
    write_ending(&writer);
    if (findings->serving.comes_first)
        write_serving(&writer);
    if (wt_is_trouble(findings->main.shape)) {
        write_trouble(&writer, &findings->main);
        if (findings->main.shape == WT_SHAPE_FREEZE && !findings->breakdown.has_kernel &&
            !wt_run_is_frames(findings->run))
            write_unknown(&writer);
    } else if (findings->health != WT_UNHEALTHY)
        (findings->main.shape == WT_SHAPE_EMPTY    ? write_empty
         : findings->main.shape == WT_SHAPE_SMOOTH ? write_smooth
                                                   : write_unknown)(&writer);
    if (!findings->serving.comes_first)
        write_serving(&writer);
    write_asides(&writer);
    return writer.text;
}
