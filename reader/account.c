#include "reader/account.h"

#include <math.h>

#define NAME_(NAME, name) #name,

const char *wt_cause_name(enum wt_cause cause)
{
    static const char *const names[] = {WT_CAUSES(NAME_)};
    return names[cause];
}

const char *wt_state_name(uint32_t state)
{
    static const char *const names[] = {WT_STATES(NAME_)};
    return state < WT_N_STATES ? names[state] : "unknown";
}

const char *wt_span_name(uint32_t kind)
{
    return kind == WT_SPAN_PROMPT ? "prompt" : kind == WT_SPAN_FRAME ? "frame" : "window";
}

double wt_account_ms(const struct wt_account *account)
{
    double ms = 0;
    for (int cause = 0; cause < WT_N_CAUSES; cause++)
        ms += account->ms[cause];
    return ms;
}

void wt_account_add(struct wt_account *sum, const struct wt_account *more)
{
    for (int cause = 0; cause < WT_N_CAUSES; cause++)
        sum->ms[cause] += more->ms[cause];
}

static const enum wt_cause cause_of_state[WT_N_STATES] = {
    [WT_STATE_ON_CPU] = WT_CAUSE_ON_CPU,
    [WT_STATE_RUN_QUEUE] = WT_CAUSE_RUN_QUEUE,
    [WT_STATE_THROTTLED] = WT_CAUSE_CPU_THROTTLED,
    [WT_STATE_DISK] = WT_CAUSE_DISK,
    [WT_STATE_FAULT] = WT_CAUSE_PAGE_FAULT,
    [WT_STATE_MUTEX] = WT_CAUSE_LOCK,
    [WT_STATE_WAIT] = WT_CAUSE_LOCK,
    [WT_STATE_SLEEP] = WT_CAUSE_SLEEP,
    [WT_STATE_STOPPED] = WT_CAUSE_STOPPED,
    [WT_STATE_GPU] = WT_CAUSE_GPU_WAIT,
};

/* The account in the making. A frame's events claim their time from the first three pools. */
struct ledger {
    struct wt_account account;
    double worked;  /* the loop waited while its workers ran */
    double faulted; /* they were in minor page faults, which come with any fresh memory */
    double idle;    /* the loop waited and no worker was busy */
    double held;    /* the loop waited for workers that were held up; already in `account` */
};

static double ms_of(uint64_t ns)
{
    return (double)ns / 1e6;
}

/* Takes up to *want from *pool, and returns how much. */
static double take(double *pool, double *want)
{
    double got = fmin(*pool, *want);
    *pool -= got;
    *want -= got;
    return got;
}

/* A worker that sleeps or waits on a futex has no job, so it holds nobody up. */
static int is_busy(int state)
{
    return state != WT_STATE_WAIT && state != WT_STATE_MUTEX && state != WT_STATE_SLEEP;
}

/* Shares the loop's wait among what its workers did meanwhile, as far as their time covers it. */
static void share_wait(struct ledger *ledger, const struct wt_usage *usage)
{
    double wait = ms_of(usage->self_ns[WT_STATE_WAIT]), busy = 0;
    for (int state = 0; state < WT_N_STATES; state++)
        busy += is_busy(state) ? ms_of(usage->held_ns[state]) : 0;
    double scale = busy > wait ? wait / busy : 1;
    ledger->idle = fmax(wait - busy, 0);
    ledger->worked = scale * ms_of(usage->held_ns[WT_STATE_ON_CPU]);
    for (int state = WT_STATE_ON_CPU + 1; state < WT_N_STATES; state++) {
        double ms = is_busy(state) ? scale * ms_of(usage->held_ns[state]) : 0;
        if (state == WT_STATE_FAULT && !usage->major_faults) {
            ledger->faulted = ms;
        } else {
            ledger->account.ms[cause_of_state[state]] += ms;
            ledger->held += ms;
        }
    }
}

static void enter_usage(struct ledger *ledger, const struct wt_usage *usage)
{
    double *ms = ledger->account.ms;
    for (int state = 0; state < WT_N_STATES; state++)
        if (state != WT_STATE_WAIT)
            ms[cause_of_state[state]] += ms_of(usage->self_ns[state]);
    double spin = ms_of(usage->driver_spin_ns);
    ms[WT_CAUSE_GPU_WAIT] += take(&ms[WT_CAUSE_ON_CPU], &spin);
    share_wait(ledger, usage);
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

static void enter_declared_alone(double *ms, const double *declared)
{
    ms[WT_CAUSE_SHADER_COMPILE] = declared[WTRACE_DECLARED_COMPILE];
    ms[WT_CAUSE_COMPILE_QUEUE] = declared[WTRACE_DECLARED_QUEUE];
    ms[WT_CAUSE_PIPELINE_CREATION] = declared[WTRACE_DECLARED_PIPELINE];
    ms[WT_CAUSE_GPU_WAIT] = declared[WTRACE_DECLARED_GPU];
    ms[WT_CAUSE_PACING] = declared[WTRACE_DECLARED_PACING];
}

/* A frame's sleep is a limiter's, except for what made the frame late. */
static void excuse_limiter(double *ms, double wall, double typical_ms)
{
    double late = wall > 1.25 * typical_ms ? wall - typical_ms : 0;
    double excused = fmax(ms[WT_CAUSE_SLEEP] - late, 0);
    ms[WT_CAUSE_SLEEP] -= excused;
    ms[WT_CAUSE_PACING] += excused;
}

/* The kernel's figures are taken a trap later than the program's stamps, so they can exceed the
 * span by a little. */
static void fit_to_wall(struct wt_account *account, double wall)
{
    double *ms = account->ms, sum = wt_account_ms(account);
    if (sum <= wall) {
        ms[WT_CAUSE_UNEXPLAINED] = wall - sum;
        return;
    }
    for (int cause = 0; cause < WT_N_CAUSES; cause++)
        ms[cause] *= wall / sum;
}

struct wt_account wt_account_span(const struct wt_ctx_span *span, double typical_ms)
{
    struct ledger ledger = {0};
    double *ms = ledger.account.ms;
    double wall = ms_of(wt_span_ns(span));
    double declared[WTRACE_N_DECLARED];
    for (int i = 0; i < WTRACE_N_DECLARED; i++)
        declared[i] = (double)span->declared_us[i] / 1e3;

    if (span->flags & WT_SPAN_HAS_USAGE) {
        enter_usage(&ledger, &span->usage);
        if (span->kind == WT_SPAN_FRAME) {
            claim_declared(&ledger, declared);
            excuse_limiter(ms, wall, typical_ms);
        }
        ms[WT_CAUSE_ON_CPU] += ledger.worked;
        ms[WT_CAUSE_PAGE_FAULT] += ledger.faulted;
        ms[WT_CAUSE_LOCK] += ledger.idle;
    } else {
        enter_declared_alone(ms, declared);
    }
    fit_to_wall(&ledger.account, wall);
    return ledger.account;
}
