#include "loader/follow.h"

#include <sys/epoll.h>
#include <unistd.h>

#include "loader/clock.h"
#include "loader/drain/gaps.h"
#include "loader/drain/loops.h"
#include "loader/message.h"
#include "loader/process/greeting.h"

#define MOST_GREETINGS 16 /* between two drains */

/* Whether it cannot have run since it mapped its code. */
static bool is_held(const struct wt_follower *follower, const struct wt_news *news)
{
    return follower->launch && !follower->launch->is_released &&
           follower->launch->held == news->pid;
}

static void note_gaps(const struct wt_follower *follower, const struct wt_news *news,
                      const struct wt_update *update)
{
    uint64_t now_ns = wt_clock_ns(CLOCK_MONOTONIC);
    bool is_target = update->index != WT_NOT_A_TARGET;
    if (news->exec_ns ? news->inherited == WT_PROBED_IN_ITS_OWN_CODE
                      : news->inherited && !is_target)
        wt_note_gap(follower->drain, WT_NOT_A_TARGET, news->pid, news->fork_ns,
                    news->exec_ns ? news->exec_ns : now_ns);
    if (!update->unprobed_from_ns || is_held(follower, news))
        return;
    wt_note_gap(follower->drain, update->index, news->pid, update->unprobed_from_ns, now_ns);
    if (is_target)
        follower->drain->first_in_gap[update->index] = update->first_new;
}

static enum wt_probed take_news(const struct wt_news *news, void *context)
{
    struct wt_follower *follower = context;
    struct wt_drain *drain = follower->drain;
    struct wt_update update = wt_targets_update(follower->targets, news);
    if (update.failed && follower->family->root) {
        follower->failed = true;
        if (follower->is_running)
            wt_sinks_put_note(drain->sinks, wt_targets_now(follower->targets),
                              "Some of the probes of process %d are not traced.", news->pid);
    }
    if (follower->is_running)
        note_gaps(follower, news, &update);
    if (update.index == WT_NOT_A_TARGET) {
        wt_stacks_note_mapped(&drain->stacks, news);
        return WT_NOT_PROBED;
    }
    const struct wt_traced *traced = follower->targets->all[update.index];
    if (news->exec_ns)
        wt_targets_close_loops(follower->targets, update.index, news->exec_ns);
    epoll_ctl(follower->epoll, EPOLL_CTL_ADD, traced->target.pidfd,
              &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    if (drain->kernel->bpf)
        wt_stacks_take_news(&drain->stacks, news);
    if (follower->is_running)
        wt_put_target(drain, update.index);
    return wt_survey_has_own_probes(&traced->survey) ? WT_PROBED_IN_ITS_OWN_CODE : WT_PROBED;
}

/* A program that waits for us has run none of its new code's loops. */
static void answer_greetings(struct wt_follower *follower)
{
    pid_t pid;
    for (int i = 0, connection;
         i < MOST_GREETINGS &&
         (connection = wt_greeting_take(follower->launch->greetings, &pid)) >= 0;
         i++) {
        wt_family_poll(follower->family, false, take_news, follower);
        if (wt_family_review_one(follower->family, pid))
            wt_family_poll(follower->family, false, take_news, follower);
        if (wt_greeter_waits(connection))
            wt_cancel_gap(follower->drain, wt_index_of_pid(follower->targets, pid));
        close(connection);
    }
}

static void tell_refusal(struct wt_follower *follower)
{
    const char *refusal = follower->targets->refusal;
    if (!strcmp(refusal, follower->told_refusal))
        return;
    g_strlcpy(follower->told_refusal, refusal, sizeof follower->told_refusal);
    if (follower->family->root)
        wt_sinks_put_note(follower->drain->sinks, wt_targets_now(follower->targets),
                          "Not traced: %s.", refusal);
    else
        wt_inform("not traced: %s", refusal);
}

bool wt_follow(struct wt_follower *follower, bool is_tick)
{
    struct wt_family *family = follower->family;
    bool is_noise = wt_family_poll(family, is_tick, take_news, follower);
    if (family->missed_from_ns && follower->is_running)
        wt_note_gap(follower->drain, WT_NOT_A_TARGET, 0, family->missed_from_ns,
                    wt_clock_ns(CLOCK_MONOTONIC));
    if (follower->launch && follower->is_running)
        answer_greetings(follower);
    for (size_t i = 0; is_tick && i < WT_MAX_PROCESSES; i++) {
        const struct wt_traced *traced = follower->targets->all[i];
        if (traced && !traced->has_ended && wt_target_has_lost_thread(&traced->target))
            take_news(&(struct wt_news){.pid = traced->target.pid}, follower);
    }
    tell_refusal(follower);
    return is_noise;
}

static void let_go(struct wt_follower *follower, uint32_t process, uint64_t now_ns)
{
    struct wt_drain *drain = follower->drain;
    pid_t pid = follower->targets->all[process]->target.pid;
    wt_drain_remainders(drain, process, now_ns);
    wt_targets_remove(follower->targets, process);
    wt_put_gaps(drain, process, false);
    wt_stacks_forget(&drain->stacks, (uint32_t)pid);
    wt_sinks_put(drain->sinks, &(struct wt_entry){.kind = WT_ENTRY_GONE,
                                                  .loop = WT_NO_LOOP,
                                                  .process = (uint16_t)process,
                                                  .time_ns = now_ns});
}

size_t wt_reap_targets(struct wt_follower *follower, bool is_drained, uint64_t now_ns)
{
    size_t living = 0;
    for (uint32_t i = 0; i < WT_MAX_PROCESSES; i++) {
        struct wt_traced *traced = follower->targets->all[i];
        if (traced && traced->has_ended && is_drained)
            let_go(follower, i, now_ns);
        else if (traced && !traced->has_ended &&
                 (traced->has_ended = wt_target_has_exited(&traced->target)))
            wt_targets_close_loops(follower->targets, i, UINT64_MAX);
        else
            living += traced && !traced->has_ended;
    }
    return living;
}
