#include "reader/why/verdict.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "reader/output/say.h"
#include "reader/why/blame.h"

#define ONE_FAULT_SHARE 0.10 /* of the wall time; from these on a run is not healthy */
#define ALL_FAULTS_SHARE 0.15
#define LATE_SHARE 0.05
#define STALLED_FRAMES_SHARE 0.005
#define RECURRING 3

struct judge {
    FILE *out;
    json_object *why;
    const struct wt_division *division;
    int of_frames;
    json_object *told; /* the item of why.slow that the verdict has named */
};

enum finding {
    NOTHING_CAPTURED,
    STEADY_FAULT,
    RECURRING_STALLS,
    UNKNOWN,
    HEALTHY
};

static int has_steady_fault(const struct wt_total *all)
{
    return all->account.ms[wt_largest_cause(&all->account, 1)] >= ONE_FAULT_SHARE * all->ms ||
           wt_fault_ms(&all->account) >= ALL_FAULTS_SHARE * all->ms;
}

static int has_recurring_stalls(const struct wt_division *division, int of_frames)
{
    const struct wt_total *all = &division->all;
    int stutters = of_frames && division->stall_count >= RECURRING &&
                   division->stall_count >= STALLED_FRAMES_SHARE * all->count;
    return stutters ||
           (division->outlier_count >= RECURRING && division->late_ms >= LATE_SHARE * all->ms);
}

static struct wt_account excess_of_outliers(const struct wt_division *division)
{
    return wt_excess(division, &division->outliers.account, division->outliers.count);
}

/* A stutter is seen where an even slowness is not, so one of comparable size comes first. */
static int stutter_outweighs_steady_fault(const struct wt_division *division)
{
    struct wt_account excess = excess_of_outliers(division);
    enum wt_cause steady = wt_largest_cause(&division->all.account, 1);
    enum wt_cause stalls = wt_largest_cause(&excess, 0);
    return stalls != steady && excess.ms[stalls] >= division->all.account.ms[steady] / 3;
}

static enum finding find(const struct wt_division *division, int of_frames)
{
    const struct wt_total *all = &division->all;
    if (!(all->ms > 0))
        return NOTHING_CAPTURED;
    if (of_frames && isnan(division->typical_ms)) /* rows alone, which leave out the fast frames */
        return division->outlier_count > 0 ? RECURRING_STALLS : HEALTHY;
    int recurs = has_recurring_stalls(division, of_frames);
    if (has_steady_fault(all) && !(of_frames && recurs && stutter_outweighs_steady_fault(division)))
        return STEADY_FAULT;
    if (recurs)
        return RECURRING_STALLS;
    return all->account.ms[WT_CAUSE_UNEXPLAINED] > all->ms / 2 ? UNKNOWN : HEALTHY;
}

static struct wt_blame blame_of(const struct judge *judge, enum wt_cause cause, int is_steady)
{
    struct wt_blame blame = {cause, judge->why, NULL, is_steady};
    json_object *slow = wt_get(judge->why, "slow");
    for (size_t i = wt_length(slow); i-- > 0;)
        if (!strcmp(wt_get_text(json_object_array_get_idx(slow, i), "cause"), wt_cause_name(cause)))
            blame.slow = json_object_array_get_idx(slow, i);
    return blame;
}

/* Begins a sentence with `text`, or with "Not shaders:" and then `text`. */
static void begin_blame(struct judge *judge, const struct wt_blame *blame, const char *text)
{
    int not_shaders = judge->of_frames && !wt_blames_shaders(blame);
    fprintf(judge->out, "%s%c%s", not_shaders ? "Not shaders: " : "",
            not_shaders ? text[0] : toupper(text[0]), text + 1);
    wt_put_text(judge->why, "cause", wt_cause_name(blame->cause));
    if (judge->of_frames)
        wt_put_flag(judge->why, "not_shaders", not_shaders);
}

static void say_share(const struct judge *judge, double ms, double of_ms, const char *template)
{
    json_object *figures = wt_object();
    wt_put_number(figures, "ms", ms);
    wt_put_number(figures, "share", ms / of_ms);
    wt_put_text(figures, "time", judge->of_frames ? "frame time" : "decode time");
    wt_say(judge->out, figures, template);
    json_object_put(figures);
}

static void say_steady_fault(struct judge *judge)
{
    const struct wt_total *all = &judge->division->all;
    struct wt_blame blame = blame_of(judge, wt_largest_cause(&all->account, 1), 1);
    double ms = all->account.ms[blame.cause];
    begin_blame(judge, &blame, wt_cause_phrase(blame.cause));
    say_share(judge, ms, all->ms, " for {share:%} of {time}, {ms:0} ms");
    if (wt_get_number(blame.slow, "cause_ms") >= ms / 2)
        wt_say(judge->out, judge->told = blame.slow, ", {cause_ms:0} of them in {name}");
    wt_say_grounds(judge->out, &blame);
}

static void say_one(const struct judge *judge, json_object *slow)
{
    wt_say(judge->out, slow, "{name} took {ms:1} ms");
    wt_say(judge->out, slow, wt_get(slow, "typical_ms") ? " against a typical {typical_ms:f}" : "");
    wt_say(judge->out, slow, wt_get(slow, "phase") ? ", mostly in `{phase}`" : "");
}

static void say_recurring_stalls(struct judge *judge)
{
    const struct wt_division *division = judge->division;
    struct wt_account excess = excess_of_outliers(division);
    struct wt_blame blame = blame_of(judge, wt_largest_cause(&excess, 0), 0);
    json_object *lead = wt_sentence(
        judge->why, isnan(division->typical_ms)
                        ? "the {outliers} slow {unit}{outliers:s} took {late_ms:0} ms"
                        : "stalls in {outliers} of {count} {unit}s cost {late_ms:0} ms");
    begin_blame(judge, &blame, json_object_get_string(lead));
    json_object_put(lead);
    if (judge->of_frames || division->has_kernel) {
        say_share(judge, fmin(excess.ms[blame.cause], division->late_ms), division->late_ms,
                  ", {share:%} of it ");
        fputs(wt_cause_phrase(blame.cause), judge->out);
    }
    if (blame.slow) {
        fputs("; ", judge->out);
        say_one(judge, judge->told = blame.slow);
    }
    wt_say_grounds(judge->out, &blame);
    if (division->has_kernel && has_steady_fault(&division->all)) {
        enum wt_cause steady = wt_largest_cause(&division->all.account, 1);
        fprintf(judge->out, " It is also %s", wt_cause_phrase(steady));
        say_share(judge, division->all.account.ms[steady], division->all.ms,
                  " for {share:%} of {time}.");
    }
}

static void say_pace(const struct judge *judge)
{
    if (wt_get(judge->why, "typical_ms"))
        wt_say(judge->out, judge->why, "; a typical {unit} takes {typical_ms:f} ms");
    fputc('.', judge->out);
}

static void say_healthy(const struct judge *judge)
{
    const struct wt_total *all = &judge->division->all;
    if (judge->of_frames && isnan(judge->division->typical_ms)) {
        fputs("Healthy: no frame in the rows took 50 ms.", judge->out);
        return;
    }
    enum wt_cause cause = wt_largest_cause(&all->account, 0);
    say_share(judge, all->account.ms[cause], all->ms, "Healthy: {share:%} of {time} is spent ");
    fputs(wt_cause_phrase(cause), judge->out);
    say_share(judge, wt_fault_ms(&all->account), all->ms, ", and only {share:%} held up");
    say_pace(judge);
}

static void say_unknown(const struct judge *judge)
{
    fputs(wt_get(judge->why, "phases.0") ? "By the records alone, " : "No steady fault shows",
          judge->out);
    if (wt_get(judge->why, "phases.0"))
        wt_say(judge->out, judge->why,
               "{phases.0.share:%} of decode time is in `{phases.0.phase}`");
    say_pace(judge);
}

/* The longest outlier, if it is a stall that the verdict has not dealt with. */
static void say_rare_stall(const struct judge *judge, double least_ms)
{
    json_object *slow = wt_get(judge->why, "slow.0");
    const struct wt_division *division = judge->division;
    double late_ms = wt_get_number(slow, "ms") - fmax(wt_get_number(slow, "typical_ms"), 0);
    if (slow == judge->told || late_ms < least_ms || !wt_get_flag(slow, "outlier") ||
        (late_ms < WT_STALL_MS &&
         !(judge->of_frames && wt_get_number(slow, "ms") >= WT_STALL_MS)) ||
        !strcmp(wt_get_text(slow, "cause"), wt_get_text(judge->why, "cause")))
        return;
    struct wt_blame blame = {WT_CAUSE_ON_CPU, judge->why, slow, 0};
    while (strcmp(wt_cause_name(blame.cause), wt_get_text(slow, "cause")) != 0)
        blame.cause++;
    fputs(division->stall_count > 1 ? " The worst stall" : " One stall", judge->out);
    fputs(judge->of_frames && !wt_blames_shaders(&blame) ? ", not shaders: " : ": ", judge->out);
    say_one(judge, slow);
    if (judge->of_frames || division->has_kernel) {
        wt_say(judge->out, slow, ", {cause_ms:0} ms of it ");
        fputs(wt_cause_phrase(blame.cause), judge->out);
    }
    wt_say_grounds(judge->out, &blame);
}

static void say_slow_prompts(const struct judge *judge)
{
    const struct wt_total *prompts = &judge->division->prompts;
    enum wt_cause cause = wt_largest_cause(&prompts->account, 1);
    double ms = prompts->account.ms[cause];
    if (ms < WT_STALL_MS || ms < prompts->ms / 4 ||
        !strcmp(wt_cause_name(cause), wt_get_text(judge->why, "cause")))
        return;
    say_share(judge, ms, prompts->ms, " Prompts spent {share:%} of their time, {ms:0} ms, ");
    fprintf(judge->out, "%s.", wt_cause_phrase(cause));
}

/* A prompt that is being worked on is long, not hung. */
static int say_hang(const struct judge *judge)
{
    json_object *hang = wt_get(judge->why, "hangs.0");
    if (!hang || wt_get_flag(hang, "ended") ||
        (!strcmp(wt_get_text(hang, "span"), "prompt") &&
         !strcmp(wt_get_text(hang, "state"), "on_cpu")))
        return 0;
    wt_say(judge->out, hang,
           "Hung: a {span} had not ended after {ms:0} ms, and never did in this capture (thread "
           "{tid} in state {state}, at {where?an unknown place}).");
    return 1;
}

static void say_finding(struct judge *judge, enum finding finding)
{
    if (finding == STEADY_FAULT)
        say_steady_fault(judge);
    else if (finding == RECURRING_STALLS)
        say_recurring_stalls(judge);
    else if (finding == HEALTHY)
        say_healthy(judge);
    else if (finding == UNKNOWN)
        say_unknown(judge);
    else
        wt_say(judge->out, judge->why,
               judge->of_frames && !wt_get(judge->why, "capture") ? "The trace holds no slow frame."
                                                                  : "The trace holds no {unit}.");
}

void wt_put_verdict(json_object *why, const struct wt_division *division)
{
    struct wt_draft draft;
    struct judge judge = {wt_draft_begin(&draft), why, division,
                          !strcmp(wt_get_text(why, "kind"), "frames"), NULL};
    enum finding finding = find(division, judge.of_frames);
    int faulty = finding == STEADY_FAULT || finding == RECURRING_STALLS, hung = say_hang(&judge);
    if (faulty || !hung) {
        fputs(hung ? " " : "", judge.out);
        say_finding(&judge, finding);
    }
    say_rare_stall(&judge, faulty ? ONE_FAULT_SHARE * division->all.ms : 0);
    say_slow_prompts(&judge);
    if (!division->has_kernel && finding != NOTHING_CAPTURED)
        fputs(wt_get(why, "capture")
                  ? " This capture has no kernel causes: take one without --no-kernel."
                  : " For the kernel's causes, capture with `sudo wtrace-bpf --pid N -o FILE` and "
                    "keep FILE.ctx beside the trace.",
              judge.out);
    wt_put(why, "verdict", wt_draft_end(&draft));
    if (faulty || hung || finding == HEALTHY)
        wt_put_flag(why, "healthy", !faulty && !hung);
}
