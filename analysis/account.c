#include "analysis/account.h"

#include <math.h>
#include <stddef.h>

#define LATE 1.25 /* times its pace */

bool wt_is_a_common_rate(double ms)
{
    static const double rates[] = {24, 25, 30, 48, 50, 60, 72, 75, 90, 100, 120, 144, 165, 240};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        if (fabs(ms * rates[i] / 1e3 - 1) <= 0.005)
            return true;
    return false;
}

const char *wt_span_name(uint32_t kind)
{
    return kind == WT_SPAN_PROMPT ? "prompt" : kind == WT_SPAN_FRAME ? "frame" : "window";
}

double wt_account_ms(const struct wt_account *account)
{
    double ms = 0;
    for (int cause = 0; cause < WT_MAX_CAUSES; cause++)
        ms += account->ms[cause];
    return ms;
}

void wt_account_add(struct wt_account *sum, const struct wt_account *more)
{
    for (int cause = 0; cause < WT_MAX_CAUSES; cause++)
        sum->ms[cause] += more->ms[cause];
}

double wt_problem_ms(const struct wt_account *account)
{
    double ms = 0;
    for (uint32_t cause = 0; cause < WT_MAX_CAUSES; cause++)
        ms += wt_cause(cause)->is_problem ? account->ms[cause] : 0;
    return ms;
}

static uint32_t largest(const struct wt_account *account, uint32_t found, bool only_problems)
{
    for (uint32_t cause = 0; cause < WT_MAX_CAUSES; cause++)
        if (account->ms[cause] > account->ms[found] &&
            (!only_problems || wt_cause(cause)->is_problem))
            found = cause;
    return found;
}

uint32_t wt_largest_cause(const struct wt_account *account)
{
    return largest(account, WT_CAUSE_UNEXPLAINED, false);
}

uint32_t wt_largest_problem(const struct wt_account *account)
{
    return largest(account, WT_CAUSE_RUN_QUEUE, true);
}

uint32_t wt_rank_causes(const struct wt_account *account, uint32_t order[static WT_MAX_CAUSES])
{
    uint32_t count = 0;
    for (uint32_t cause = 0; cause < WT_MAX_CAUSES; cause++) {
        if (account->ms[cause] < 5e-7) /* under the stamps' nanosecond */
            continue;
        uint32_t at = count++;
        for (; at && account->ms[order[at - 1]] < account->ms[cause]; at--)
            order[at] = order[at - 1];
        order[at] = cause;
    }
    return count;
}

/* The account in the making. A frame's events claim their time from the first three pools. */
struct ledger {
    struct wt_account account;
    double worked;  /* the loop waited while its workers ran */
    double faulted; /* they were in minor page faults, which come with any fresh memory */
    double idle;    /* the loop waited and no worker was busy */
    double held;    /* the loop waited for workers that were held up; already in `account` */
};

/* Takes up to *want from *pool, and returns how much. */
static double take(double *pool, double *want)
{
    double got = fmin(*pool, *want);
    *pool -= got;
    *want -= got;
    return got;
}

/* Enters time that the loop waited while another thread was in `state`. */
static void enter_held(struct ledger *ledger, const struct wt_usage *usage, uint32_t state,
                       double ms)
{
    if (state == WT_CAUSE_ON_CPU) {
        ledger->worked = ms;
    } else if (state == WT_CAUSE_PAGE_FAULT && !usage->major_faults) {
        ledger->faulted = ms;
    } else if (state == WT_CAUSE_WAIT) {
        ledger->idle = ms;
    } else {
        ledger->account.ms[state] += ms;
        ledger->held += state == WT_CAUSE_SLEEP ? 0 : ms;
    }
}

/* Without a path, the loop's wait is shared among what its workers did meanwhile, as far as their
 * time covers it. A worker that sleeps or waits on a futex has no job, so it holds nobody up. */
static void share_wait(struct ledger *ledger, const struct wt_usage *usage)
{
    double wait = wt_to_ms(usage->self_ns[WT_CAUSE_WAIT]), busy = 0;
    for (uint32_t state = 0; state < WT_MAX_CAUSES; state++)
        busy += wt_waits_for_a_thread(state) ? 0 : wt_to_ms(usage->held_ns[state]);
    double scale = busy > wait ? wait / busy : 1;
    ledger->idle = fmax(wait - busy, 0);
    for (uint32_t state = 0; state < WT_MAX_CAUSES; state++)
        if (usage->held_ns[state] && !wt_waits_for_a_thread(state))
            enter_held(ledger, usage, state, scale * wt_to_ms(usage->held_ns[state]));
}

static void enter_usage(struct ledger *ledger, const struct wt_usage *usage, bool has_path)
{
    double *ms = ledger->account.ms;
    for (uint32_t state = 0; state < WT_MAX_CAUSES; state++)
        if (usage->self_ns[state] &&
            !(has_path ? wt_waits_for_a_thread(state) : state == WT_CAUSE_WAIT))
            ms[state] = wt_to_ms(usage->self_ns[state]);
    take(&ms[WT_CAUSE_ON_CPU], &(double){wt_to_ms(usage->spin_ns)});
    ms[WT_CAUSE_GPU_WAIT] += take(&ms[WT_CAUSE_ON_CPU], &(double){wt_to_ms(usage->driver_spin_ns)});
    if (!has_path) {
        share_wait(ledger, usage);
        return;
    }
    for (uint32_t state = 0; state < WT_MAX_CAUSES; state++)
        if (usage->held_ns[state])
            enter_held(ledger, usage, state, wt_to_ms(usage->held_ns[state]));
}

/* An event's interval also holds whatever stopped the thread inside it, and that time stays with
 * the kernel's cause. Returns the part of an interval that is left for the event. */
static double undisturbed_share(const struct ledger *ledger, int waiting)
{
    const double *ms = ledger->account.ms;
    double waited = ledger->worked + ledger->faulted + ledger->idle;
    double disturbed = ms[WT_CAUSE_RUN_QUEUE] + ms[WT_CAUSE_CPU_THROTTLED] + ms[WT_CAUSE_DISK] +
                       ms[WT_CAUSE_PAGE_FAULT] + ms[WT_CAUSE_STOPPED];
    if (waiting && waited + ledger->held > 0)
        return waited / (waited + ledger->held);
    double ran = ms[WT_CAUSE_ON_CPU], own = fmax(disturbed - ledger->held, 0);
    return ran + own > 0 ? ran / (ran + own) : 1;
}

/* Time that the render thread says it waited: blocked first, and spinning for the rest. */
static void claim_wait(struct ledger *ledger, enum wt_cause cause, double want)
{
    double *ms = ledger->account.ms;
    double got = take(&ledger->worked, &want);
    got += take(&ledger->faulted, &want);
    got += take(&ledger->idle, &want);
    got += take(&ms[WT_CAUSE_SLEEP], &want);
    got += take(&ms[WT_CAUSE_ON_CPU], &want);
    ms[cause] += got;
}

static void claim_declared(struct ledger *ledger, const double *declared)
{
    double *ms = ledger->account.ms;
    double waiting = undisturbed_share(ledger, 1), running = undisturbed_share(ledger, 0);

    double pipeline = declared[WTRACE_DECLARED_PIPELINE] * running;
    ms[WT_CAUSE_PIPELINE_CREATION] += take(&ms[WT_CAUSE_ON_CPU], &pipeline);

    double gpu = declared[WTRACE_DECLARED_GPU], pacing = declared[WTRACE_DECLARED_PACING];
    double in_driver = ms[WT_CAUSE_GPU_WAIT];
    take(&in_driver, &gpu);
    double paced_in_driver = take(&in_driver, &pacing);
    ms[WT_CAUSE_GPU_WAIT] -= paced_in_driver;
    ms[WT_CAUSE_PACING] += paced_in_driver + take(&ms[WT_CAUSE_SLEEP], &pacing);

    claim_wait(ledger, WT_CAUSE_SHADER_COMPILE, declared[WTRACE_DECLARED_COMPILE] * waiting);
    claim_wait(ledger, WT_CAUSE_COMPILE_QUEUE, declared[WTRACE_DECLARED_QUEUE] * waiting);
    claim_wait(ledger, WT_CAUSE_GPU_WAIT, gpu * waiting);
    claim_wait(ledger, WT_CAUSE_PACING, pacing * waiting);

    /* Another thread's pipeline costs the frame only what the render thread waited for it. */
    double background = declared[WTRACE_DECLARED_BACKGROUND];
    ms[WT_CAUSE_PIPELINE_CREATION] += take(&ledger->worked, &background);
}

/* A sleep that a timer ended is no wait for the GPU or the display, in whichever call it was. So it
 * is set aside, and the events claim only what it leaves of their time. */
static void claim_around_timers(struct ledger *ledger, double *declared, double timer_ms)
{
    double *ms = ledger->account.ms, timed = take(&ms[WT_CAUSE_SLEEP], &timer_ms), left = timed;
    double paced = take(&declared[WTRACE_DECLARED_PACING], &left);
    double waited = ledger->worked + ledger->faulted + ledger->idle + ledger->held +
                    ms[WT_CAUSE_SLEEP] + ms[WT_CAUSE_GPU_WAIT];
    double uncovered = fmax(declared[WTRACE_DECLARED_GPU] - waited, 0);
    declared[WTRACE_DECLARED_GPU] -= fmin(uncovered, left);
    claim_declared(ledger, declared);
    ms[WT_CAUSE_PACING] += paced;
    ms[WT_CAUSE_SLEEP] += timed - paced;
}

/* Nor is another process's time, or a compiler's; in a frame that is on time it may be the
 * display's. */
static void claim_for_frame(struct ledger *ledger, double *declared, const struct wt_usage *usage,
                            bool is_late)
{
    double *ms = ledger->account.ms, compiling = wt_to_ms(usage->compiler_ns),
           foreign = compiling + wt_to_ms(usage->outside_ns);
    take(&declared[WTRACE_DECLARED_GPU], &foreign);
    if (is_late)
        take(&declared[WTRACE_DECLARED_PACING], &foreign);
    claim_around_timers(ledger, declared, wt_to_ms(usage->timer_ns));
    double want = fmax(compiling - ms[WT_CAUSE_SHADER_COMPILE] - ms[WT_CAUSE_PIPELINE_CREATION] -
                           ms[WT_CAUSE_COMPILE_QUEUE],
                       0);
    ms[WT_CAUSE_SHADER_COMPILE] += take(&ledger->worked, &want);
    ms[WT_CAUSE_SHADER_COMPILE] += take(&ms[WT_CAUSE_ON_CPU], &want);
}

static void enter_declared_alone(double *ms, const double *declared)
{
    ms[WT_CAUSE_SHADER_COMPILE] = declared[WTRACE_DECLARED_COMPILE];
    ms[WT_CAUSE_COMPILE_QUEUE] = declared[WTRACE_DECLARED_QUEUE];
    ms[WT_CAUSE_PIPELINE_CREATION] = declared[WTRACE_DECLARED_PIPELINE];
    ms[WT_CAUSE_GPU_WAIT] = declared[WTRACE_DECLARED_GPU];
    ms[WT_CAUSE_PACING] = declared[WTRACE_DECLARED_PACING];
}

/* A frame's waits are pacing, except for what made the frame late. */
static void excuse_pacing(double *ms, double wall, double pace_ms, bool has_path)
{
    double waited = ms[WT_CAUSE_SLEEP] + ms[WT_CAUSE_WAIT];
    double late = wall > LATE * pace_ms ? wall - pace_ms : 0;
    /* A frame that had missed its beat anyway then waits for the next one. */
    double beats = wall / pace_ms, missed_at = fabs(beats - round(beats)) < 0.05 ? 1 : LATE;
    if (has_path && waited < pace_ms && wall - waited > missed_at * pace_ms)
        late = 0;
    double excused = fmax(waited - late, 0);
    ms[WT_CAUSE_PACING] += take(&ms[WT_CAUSE_SLEEP], &excused);
    ms[WT_CAUSE_PACING] += take(&ms[WT_CAUSE_WAIT], &excused);

    /* Some drivers let a frame's fence wait for vsync. */
    if (wt_is_a_common_rate(pace_ms) && fabs(beats - 1) < 0.1)
        ms[WT_CAUSE_PACING] += take(&ms[WT_CAUSE_GPU_WAIT], &(double){wall});
}

/* The kernel's figures are taken a trap later than the program's stamps, so they can exceed the
 * span by a little. */
static void fit_to_wall(struct wt_account *account, double wall)
{
    double *ms = account->ms, sum = wt_account_ms(account);
    if (sum <= wall) {
        ms[WT_CAUSE_UNEXPLAINED] += wall - sum;
        return;
    }
    for (int cause = 0; cause < WT_MAX_CAUSES; cause++)
        ms[cause] *= wall / sum;
}

struct wt_account wt_account_span(const struct wt_ctx_span *span, double pace_ms)
{
    struct ledger ledger = {0};
    double *ms = ledger.account.ms, wall = wt_to_ms(wt_span_ns(span)), declared[WTRACE_N_DECLARED];
    bool has_path = span->flags & WT_SPAN_HAS_PATH;
    for (int i = 0; i < WTRACE_N_DECLARED; i++)
        declared[i] = (double)span->declared_us[i] / 1e3;

    if (span->flags & WT_SPAN_HAS_USAGE) {
        enter_usage(&ledger, &span->usage, has_path);
        if (span->kind == WT_SPAN_FRAME)
            claim_for_frame(&ledger, declared, &span->usage, wall > LATE * pace_ms);
        ms[WT_CAUSE_ON_CPU] += ledger.worked;
        ms[WT_CAUSE_PAGE_FAULT] += ledger.faulted;
        ms[has_path ? WT_CAUSE_WAIT : WT_CAUSE_LOCK] += ledger.idle;
        if (span->kind == WT_SPAN_FRAME)
            excuse_pacing(ms, wall - ms[WT_CAUSE_IDLE], pace_ms, has_path);
    } else {
        enter_declared_alone(ms, declared);
    }
    fit_to_wall(&ledger.account, wall);
    return ledger.account;
}
